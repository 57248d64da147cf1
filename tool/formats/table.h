#pragma once

#include <approxcc/protocol/recording.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace approxcc {

/// The NaN that stands for an output that a call did not write, or an input that it did not read.
inline constexpr std::uint64_t kUnwrittenBits = recording::kUnwrittenBits;
inline constexpr double kUnwritten = std::bit_cast<double>(kUnwrittenBits);

constexpr bool isUnwritten(double value) { return std::bit_cast<std::uint64_t>(value) == kUnwrittenBits; }

using Row = std::span<const double>;
/// The row is valid only during the call.
using RowSink = std::function<void(Row)>;

/// For files, and to compare rows that may hold NaNs.
inline std::string_view bytesOf(std::span<const double> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Rows of numbers under named columns.
class Table {
public:
  Table() = default;
  explicit Table(std::vector<std::string> columns) : names(std::move(columns)) {}

  [[nodiscard]] const std::vector<std::string>& columns() const { return names; }
  [[nodiscard]] std::size_t rowCount() const { return rows; }
  [[nodiscard]] Row row(std::size_t index) const {
    return cells().subspan(index * names.size(), names.size());
  }
  /// Row after row.
  [[nodiscard]] std::span<const double> cells() const { return values; }

  /// `row` has one value for each column.
  void append(Row row) {
    values.insert(values.end(), row.begin(), row.end());
    ++rows;
  }

private:
  std::vector<std::string> names;
  std::vector<double> values;
  std::size_t rows = 0;
};

} // namespace approxcc
