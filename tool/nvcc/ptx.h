#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc::nvcc {

/// A kernel or a device function in a PTX module.
struct Entry {
  std::string name;
  bool isKernel = true;
  /// It, or a function that it may call, holds code of approxcc's.
  bool runsGeneratedCode = false;
  /// It is approxcc's own. Its launcher gives it no block that it is too large for.
  bool isAdded = false;
  bool makesCalls = false;
  /// It uses the grid of a cooperative launch.
  bool isCooperative = false;
  /// It has `.maxntid` or `.reqntid`, so ptxas already keeps it launchable.
  bool hasLaunchBounds = false;
  /// Its `.maxnreg` or `.local_maxnreg`.
  std::optional<int> registerLimit;
  /// The text that holds `.maxnreg N`, or the empty place for it.
  std::size_t limitBegin = 0;
  std::size_t limitEnd = 0;
};

using RegistersByEntry = std::map<std::string, int>;

std::vector<Entry> readEntries(std::string_view ptx);

/// Whether the module's version of PTX has `.local_maxnreg`.
bool hasLocalLimits(std::string_view ptx);

/// Sets the named entries' `.maxnreg`. A local limit leaves their callees free.
std::string withRegisterLimits(std::string_view ptx, const RegistersByEntry& limits, bool areLocal = false);

/// Loading a kernel waits for those that run, and one of them may be waiting for its launch. A program can load its
/// own kernels early, but does not know approxcc's.
std::string withAddedKernelsPreloaded(std::string ptx);

/// Reads what `ptxas --verbose` prints.
RegistersByEntry readRegisterCounts(std::string_view report);

} // namespace approxcc::nvcc
