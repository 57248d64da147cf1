#pragma once

#include "tune/search/error_forecast.h"
#include "tune/search/time_forecast.h"

namespace approxcc::tuning {

/// The share of the best trial's time that another must promise to save.
inline constexpr double kLeastPromise = 0.015;

/// The untried mix that promises most within the budget, if it promises enough, and a safer one where such mixes
/// keep breaking the budget.
std::vector<Mix> promisingMixes(const Record& record, const TimeForecast& times, const ErrorForecast& errors,
                                double budget);

} // namespace approxcc::tuning
