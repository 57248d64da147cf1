#pragma once

#include "technique/approximation.h"
#include "technique/matrix/tiles.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// A matrix region's kernel as a tiled product.
class TiledProduct final : public KernelApproximation {
public:
  /// Unset for the kernel of a profile, which measures all precisions.
  std::optional<MatrixSetting> setting;
  MatrixTiles tiles{};
  /// These are the fit's: the precision's error, and the launches for which a stated contraction is known to hold.
  PrecisionError error;
  std::vector<CheckedLaunch> checked;
  /// Whether it serves others too, after a check at their first launch.
  bool checksNewShapes = false;
  /// If the setting packs: from which of the runtime's merits on.
  double leastMerit = 1;
  /// A smaller call is left to cuBLAS, which has kernels for every shape.
  Smallest smallestCall;
  /// For a kernel: tells which launches are left to it. A forced build leaves none.
  std::optional<matrix::SmallLaunches> small;

  const Technique& technique() const override;
  std::string label() const override { return nameOf(*setting); }
  std::string arithmetic() const override { return traitsOf(setting->precision).name.str(); }
  std::string schedule() const override { return scheduleOf(*setting); }
  void write(json::OStream& stream) const override { stream.value(label()); }
  std::string header() const override {
    return !setting ? "matrix_measure.h" : setting->packs ? "matrix_packed.h" : "matrix.h";
  }
  double heldOutError(std::size_t /*output*/, Metric /*metric*/) const override { return error.heldOut; }
  double largestError(const Region& /*region*/) const override {
    return std::max(error.choosing, error.heldOut);
  }
  Code code(const Region& region, const std::string& symbol) const override;
};

} // namespace approxcc
