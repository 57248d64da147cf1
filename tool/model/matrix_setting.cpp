#include "model/matrix_setting.h"

#include "support/error.h"

namespace approxcc {

std::string nameOf(matrix::Precision precision) {
  constexpr std::array<const char*, matrix::kPrecisions> kNames = {"split", "tf32", "fp16", "bf16"};
  return kNames[static_cast<std::size_t>(precision)];
}

std::string nameOf(const MatrixTile& tile) {
  return text("{0}x{1}x{2}", tile.rows, tile.columns, tile.depth);
}

std::string nameOf(const MatrixSetting& setting) {
  return nameOf(setting.precision) + " " + nameOf(kMatrixTiles[setting.tile]);
}

MatrixSetting matrixSettingNamed(std::string_view name) {
  for (const matrix::Precision precision : kMatrixPrecisions)
    for (std::size_t tile = 0; tile < kMatrixTiles.size(); ++tile)
      if (const MatrixSetting setting{precision, tile}; nameOf(setting) == name) return setting;
  fail("'{0}' is not a precision and a tile, such as 'fp16 128x64x32'", name);
}

} // namespace approxcc
