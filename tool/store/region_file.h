#pragma once

#include "model/matrix_fit.h"
#include "store/setting.h"
#include "training/fit.h"

#include <map>
#include <string>

namespace approxcc {

inline constexpr int kRegionFileVersion = 2;

/// What was fitted for one fingerprint.
struct Variant {
  /// Region::signature, for people.
  std::string signature;
  /// Networks that cost more than the exact code were considered too.
  bool forced = false;
  Fit fit;
  /// In the place of `fit`, for a matrix region.
  std::optional<MatrixFit> matrix;
  /// It comes before the fit's own choice.
  std::optional<TunedChoice> tuned;
  bool operator==(const Variant&) const = default;
};

/// The contents of a region's file in the store. docs/store.md gives the format.
struct RegionFile {
  std::string source;
  std::string region;
  /// By fingerprint.
  std::map<std::string, Variant> variants;
  bool operator==(const RegionFile&) const = default;
};

/// Throws Error, saying what is wrong, unless `contents` is a whole and valid file.
RegionFile parseRegionFile(const std::string& contents, const Path& storeParent = {});

std::string printRegionFile(const RegionFile& file, const Path& storeParent = {});

} // namespace approxcc
