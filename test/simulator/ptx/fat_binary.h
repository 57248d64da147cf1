#pragma once

#include <map>
#include <string>
#include <vector>

namespace simulator {

/// The device code that nvcc embeds in a program.
struct FatBinary {
  std::vector<std::string> units;                    ///< PTX. Several after a device link.
  std::map<std::string, int, std::less<>> registers; ///< What ptxas gave each kernel.
  int architecture = 0;
};

/// Takes what a program passes to __cudaRegisterFatBinary.
FatBinary readFatBinary(const void* wrapper);

} // namespace simulator
