#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc::nvcc {

/// A kernel in a PTX module.
struct Entry {
  std::string name;
  /// It, or a function that it may call, holds code of approxcc's.
  bool runsGeneratedCode = false;
  /// It is approxcc's own. Its launcher gives it no block that it is too large for.
  bool isAdded = false;
  bool makesCalls = false;
  /// It has `.maxntid` or `.reqntid`, so ptxas already keeps it launchable.
  bool hasLaunchBounds = false;
  /// Its `.maxnreg`.
  std::optional<int> registerLimit;
  /// The text that holds `.maxnreg N`, or the empty place for it.
  std::size_t limitBegin = 0;
  std::size_t limitEnd = 0;
};

using RegistersByEntry = std::map<std::string, int>;

std::vector<Entry> readEntries(std::string_view ptx);

/// Sets the named entries' `.maxnreg`.
std::string withRegisterLimits(std::string_view ptx, const RegistersByEntry& limits);

/// Reads what `ptxas --verbose` prints.
RegistersByEntry readRegisterCounts(std::string_view report);

} // namespace approxcc::nvcc
