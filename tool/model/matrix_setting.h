#pragma once

#include "approxcc/protocol/matrix_settings.h"

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace approxcc {

/// The arguments of the runtime's `matrix::Tile`.
struct MatrixTile {
  int rows, columns, depth, warpRows, warpColumns;
};

inline constexpr auto kMatrixTiles = std::to_array<MatrixTile>({
    {128, 128, 32, 64, 32},
    {128, 64, 32, 32, 32},
    {64, 128, 32, 32, 32},
    {64, 64, 32, 32, 32},
    {64, 64, 64, 32, 32},
    {16, 64, 64, 16, 16},
});

/// The most accurate first.
inline constexpr std::array<matrix::Precision, matrix::kPrecisions> kMatrixPrecisions = {
    matrix::Precision::Split, matrix::Precision::Tf32, matrix::Precision::Fp16, matrix::Precision::Bf16};

/// How a matrix region runs.
struct MatrixSetting {
  matrix::Precision precision = matrix::Precision::Split;
  /// Index into kMatrixTiles.
  std::size_t tile = 0;
  bool operator==(const MatrixSetting&) const = default;
};

/// `split`, `128x64x32`, and both with a space between.
std::string nameOf(matrix::Precision precision);
std::string nameOf(const MatrixTile& tile);
std::string nameOf(const MatrixSetting& setting);

/// Throws Error.
MatrixSetting matrixSettingNamed(std::string_view name);

} // namespace approxcc
