#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// The limits of a user's file.
inline constexpr std::size_t kMaxRows = 50'000'000;
inline constexpr std::uintmax_t kMaxFileGigabytes = 16;

/// The columns to take from a file.
struct Request {
  std::vector<std::string> names;
  /// The first so many are inputs, whose cells cannot be empty.
  std::size_t inputCount = 0;
  /// Outputs that a file with no column names may hold after the requested columns.
  std::size_t unreadOutputs = 0;
};

/// Where a file has the requested columns.
struct ColumnMatch {
  /// For each requested column that was found.
  std::vector<std::size_t> positions;
  /// For the user. Empty when each column was found once.
  std::string problem;
};

/// Spacing never matters. Case matters only where it tells columns apart.
ColumnMatch matchColumns(const std::vector<std::string>& header, const std::vector<std::string>& requested);

/// Text from a file, in quotes, short and printable.
std::string quotedExcerpt(std::string_view cell);

} // namespace approxcc
