#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

namespace approxcc {

class Deadline {
public:
  /// From now. 0 means never.
  explicit Deadline(double seconds = 0) : limit(seconds) {}

  [[nodiscard]] double secondsSinceStart() const {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }
  [[nodiscard]] bool hasPassed() const { return limit > 0 && secondsSinceStart() >= limit; }

  /// That share of what is left, as a `Command::timeLimitSeconds`.
  [[nodiscard]] unsigned timeLimit(double share = 1) const {
    constexpr double kLongest = 1e9;
    const double seconds = std::clamp(std::ceil(share * (limit - secondsSinceStart())), 1.0, kLongest);
    return limit > 0 ? static_cast<unsigned>(seconds) : 0;
  }

private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start = Clock::now();
  double limit;
};

} // namespace approxcc
