#pragma once

#include <string_view>

namespace approxcc {

/// The one number on the last line of what a `--quality` command printed: `0.25`, or `loss: 0.25`.
/// Throws Error if there is none, several, or one that is not finite.
double parseLoss(std::string_view printed);

/// How much greater `loss` is than the exact run's, as a share of that. 0 if it is no greater, and infinite if
/// the exact run's is 0.
double lossIncrease(double exact, double loss);

} // namespace approxcc
