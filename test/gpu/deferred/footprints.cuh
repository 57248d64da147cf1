// The launch's test of whether the rounds of two nested loops are independent, against trying every pair of them.
#pragma once

#include "checks.cuh"

#include <approxcc/deferred.h>

#include <random>

inline void checkFootprints() {
  using namespace approxcc::deferred;
  static char memory[1];
  std::mt19937 random(1);
  const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  int accepted = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const int width = between(1, 4), height = between(1, 4);
    const auto draw = [&] {
      const double first = between(-20, 20);
      return Footprint{memory,
                       1.0 * between(1, 3),
                       first,
                       first + between(-2, 2),
                       {1.0 * between(-8, 8), 1.0 * between(-30, 30)}};
    };
    const Footprint a = draw();
    Footprint b = draw();
    if (trial % 2 == 0) b = a, b.first += between(-2, 2);
    Items items(approxcc::Launch{1, 1, 0, nullptr}, 0, InGraphs::Deferred, IfCrowded::Deferred);
    items.spreadLoop(0, 0, width, 1), items.spreadLoop(1, 0, height, 1);
    items.requireOwn(a, b);
    if (!items.areDeferrable()) continue;
    ++accepted;
    const auto at = [&](const Footprint& one, int round) {
      return round % width * one.strides[0] + round / width * one.strides[1];
    };
    for (int i = 0; i < width * height; ++i)
      for (int j = 0; j < width * height; ++j)
        REQUIRE(i == j ||
                at(a, i) + std::fmax(a.first, a.last) + a.bytes <= at(b, j) + std::fmin(b.first, b.last) ||
                at(b, j) + std::fmax(b.first, b.last) + b.bytes <= at(a, i) + std::fmin(a.first, a.last));
  }
  REQUIRE(accepted > 2000);
}
