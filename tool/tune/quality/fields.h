#pragma once

#include "formats/program_output.h"

#include <cstdint>

namespace approxcc {

/// An axis or a list that is no longer than this holds different quantities, as `x, y, price` are.
inline constexpr std::size_t kShortAxis = 64;

/// So many values that are alike in some way are a group, and no coincidence.
inline constexpr std::size_t kFewestRows = 8;

/// Values that are one quantity, and meet the budget by themselves: a column, a key, a channel.
struct Field {
  /// `column 'delta'`, `'took # ms'`. Empty if it is the whole result.
  std::string name;
  /// What --ignore is matched against, besides a line: a title, a label, or JSON's keys and then their path.
  std::vector<std::string> keys;
  bool isInJson = false;
  std::vector<std::uint32_t> indices;
};

/// Whether so many labels, beside so many values, tell kinds of values apart as `price` and `gamma` do, and are no
/// names of single rows.
bool areKinds(std::size_t labels, std::size_t values);

/// The values of `whole` that stand beside a label.
Field kindOf(const Field& whole, std::string label, std::vector<std::uint32_t> indices);

/// Each value is in one field or more.
std::vector<Field> fieldsOf(const ProgramOutput& output);

/// The line of a text that holds a value.
const TextLine& lineOf(const ProgramOutput& output, std::size_t index);

/// `'took # ms'`.
std::string quotedWording(const TextLine& line);

} // namespace approxcc
