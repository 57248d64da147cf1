#pragma once

#include "commands/sources.h"

#include <string>

namespace approxcc {

struct ExportArguments {
  std::string region;
  std::string output;
};

/// Writes a stored model as a file that `approxcc::load_model` reads.
int runExport(const Inputs& inputs, const ExportArguments& arguments);

} // namespace approxcc
