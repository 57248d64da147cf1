#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

namespace approxcc {

/// The first byte of every NPY file.
inline constexpr unsigned char kNpyFirstByte = 0x93;

struct NpyField {
  /// Members and elements are named as in C++: `o.strike`, `v[2]`. Empty in a plain array.
  std::string name;
  /// NumPy's letter: `f`, `i`, `u`, `b`, `U` and so on.
  char kind = 'f';
  bool isBigEndian = false;
  std::size_t size = 0;
  std::size_t offset = 0;
};

/// An array as a table. Each column of a plain array is a field too.
struct NpyHeader {
  std::vector<NpyField> fields;
  std::size_t rowCount = 0;
  std::size_t rowSize = 0;
  bool hasNames = false;
  bool isColumnMajor = false;
  /// A Python comment after the dictionary, which NumPy ignores.
  std::string comment;
};

/// Leaves the stream at the first value. Throws Error.
NpyHeader readNpyHeader(std::istream& stream);

/// An array of any shape.
struct NpyArray {
  /// Its fields and `rowSize` are those of one element.
  NpyHeader element;
  std::vector<std::size_t> shape;
  bool isColumnMajor = false;
};

/// Leaves the stream at the first value. Throws Error.
NpyArray readNpyArray(std::istream& stream);

/// All that precedes the values of a structured array with `<f8` fields.
std::string npyHeaderFor(const std::vector<std::string>& columns, std::size_t rowCount,
                         const std::string& comment);

} // namespace approxcc
