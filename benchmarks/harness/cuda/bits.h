// Seeded random numbers that, unlike the standard distributions, are the same everywhere.
#pragma once

#include <cstdint>
#include <vector>

namespace harness {

/// SplitMix64.
class Bits {
public:
  explicit Bits(std::uint64_t seed) : state(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  /// From 0 to just below 1.
  double uniform() { return static_cast<double>(next() >> 11) / (1ull << 53); }

  /// Close to normal, and quick: each is the sum of four uniform numbers.
  std::vector<float> bell(size_t count, float deviation, float mean = 0) {
    constexpr double kUnit = 1.7320508075688772 / 65536;
    std::vector<float> values(count);
    for (float& value : values) {
      const std::uint64_t bits = next();
      const int sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
      value = static_cast<float>(mean + deviation * kUnit * (sum - 2 * 0xffff));
    }
    return values;
  }

private:
  std::uint64_t state;
};

} // namespace harness
