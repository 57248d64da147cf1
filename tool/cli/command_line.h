#pragma once

#include <string>
#include <vector>

namespace approxcc {

/// Does what the arguments, without the program's name, ask for. Prints any error, and returns the exit status.
int runCommandLine(std::vector<std::string> arguments);

} // namespace approxcc
