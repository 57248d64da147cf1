#pragma once

#include "ir/region.h"
#include "support/files.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

inline constexpr std::size_t kMaxOutputValues = 500'000'000;
inline constexpr char kValueMark = '\1';
/// Stands for a number that --ignore leaves out.
inline constexpr char kIgnoredMark = '\2';

/// A line of a text result that is not blank.
struct TextLine {
  /// From 1.
  std::size_t number = 0;
  /// Where its values start among the result's.
  std::size_t firstValue = 0;
  /// The line, with kValueMark in place of each value and one space for each run of spaces.
  std::string words;
  /// Its start, as it was printed.
  std::string text;
};

/// How a number was printed.
struct Digits {
  /// The power of ten that its last digit stands for.
  std::int16_t lastPlace = 0;
  /// From the first that is not zero.
  std::uint8_t significant = 0;
  /// With a point, or a negative exponent.
  bool isReal = false;
};

/// The numbers of one run's result.
struct ProgramOutput {
  /// For messages: the path, or "the standard output".
  std::string name;
  std::vector<double> values;
  /// Of an array, or an image's rows, columns and channels. Empty for text.
  std::vector<std::size_t> shape;
  /// An image's white. 0 for anything else.
  double peak = 0;
  /// What an image's or a structured array's last axis holds: `red`, `price`. The two parts of a complex number
  /// share a name.
  std::vector<std::string> parts;
  /// Real numbers with no structure to tell them apart.
  bool isRaw = false;
  /// Of an array's values, in turn. Empty for text and images.
  std::vector<ScalarType> types;
  /// Empty unless the result is text.
  std::vector<TextLine> lines;
  /// For each value of a text.
  std::vector<Digits> digits;
};

/// Tells NPY, PNG, PGM, PPM and text apart by their content. A raw file's type is `rawType`, or else its extension:
/// `f32`, `f64`, `u8` and so on. Throws Error if the file is missing, empty or cut short, or holds no number.
ProgramOutput readOutput(const Path& path, const std::string& rawType = "");

/// The same, for what a run printed.
ProgramOutput parseStandardOutput(std::string_view bytes, const std::string& rawType = "");

/// Throws Error unless it is such a type.
void checkRawType(const std::string& rawType);

} // namespace approxcc
