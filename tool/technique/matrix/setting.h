#pragma once

#include "approxcc/protocol/matrix_settings.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

using MatrixTile = matrix::TileSize;

inline constexpr auto kMatrixTiles = std::to_array<MatrixTile>({
    {128, 128, 32, 64, 32},
    {128, 64, 32, 32, 32},
    {64, 128, 32, 32, 32},
    {64, 64, 32, 32, 32},
    {64, 64, 64, 32, 32},
    {16, 64, 64, 16, 16},
});

struct PrecisionTraits {
  matrix::Precision precision;
  llvm::StringLiteral name;
  llvm::StringLiteral enumerator;
  /// Of an operand's significand.
  int bits;
  /// What a long sum keeps of them, with its own roundings in fp32.
  int bitsInSum = bits;
};

/// In the order of the enumeration: the most accurate first.
inline constexpr std::array<PrecisionTraits, matrix::kPrecisions> kPrecisions = {{
    {matrix::Precision::Split, "split", "Split", 22, 19},
    {matrix::Precision::Tf32, "tf32", "Tf32", 11},
    {matrix::Precision::Fp16, "fp16", "Fp16", 11},
    {matrix::Precision::Bf16, "bf16", "Bf16", 8},
}};

inline constexpr PrecisionTraits kFp64 = {matrix::Precision::Fp64, "fp64", "Fp64", 53};

/// The error of a product of two rounded operands, in units of their last bit: its root mean square, and its 99.9th percentile.
inline constexpr double kProductError = 0.6;
inline constexpr double kProductTailError = 1.6;

constexpr const PrecisionTraits& traitsOf(matrix::Precision precision) {
  return precision == kFp64.precision ? kFp64 : kPrecisions[static_cast<std::size_t>(precision)];
}

/// Its place among the packed schedule's precisions.
constexpr std::size_t packingOf(matrix::Precision precision) {
  return std::ranges::find(matrix::kPacked, precision) - std::begin(matrix::kPacked);
}

/// How a matrix region runs.
struct MatrixSetting {
  matrix::Precision precision = matrix::Precision::Split;
  /// Index into kMatrixTiles.
  std::size_t tile = 0;
  /// The launches that gain by it take the packed schedule. The others take the tile, or in fp64 the user's kernel.
  bool packs = false;

  [[nodiscard]] bool hasTile() const { return precision != kFp64.precision; }
  bool operator==(const MatrixSetting&) const = default;
};

/// Each precision with each tile, and then those that pack.
std::vector<MatrixSetting> allMatrixSettings();

/// `128x64x32`, `128x64x32 packed` or `packed`. A setting's name has the precision before that.
std::string scheduleOf(const MatrixSetting& setting);
std::string nameOf(const MatrixSetting& setting);

/// Throws Error.
MatrixSetting matrixSettingNamed(std::string_view name);

} // namespace approxcc
