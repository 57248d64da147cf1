#include "ir/measure.h"

#include "support/error.h"
#include "support/spelling.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <unordered_map>

namespace approxcc {
namespace {

using Values = std::span<const double>;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

double errorOfValue(const Measure& measure, double exact, double approximate) {
  if (exact == approximate || (std::isnan(exact) && std::isnan(approximate))) return 0;
  double error = std::abs(approximate - exact);
  if (measure.metric == Metric::Each && std::isfinite(error)) {
    error -= std::max(measure.step.absolute, measure.step.relative * std::abs(exact));
    if (error <= 0) return 0;
  }
  if (traitsOf(measure.metric).isRelative) error /= std::max(std::abs(exact), measure.floor.value_or(0));
  return std::isnan(error) ? kUnbounded : error;
}

/// The mean, the root mean square and the maximum of sizes.
struct Averages {
  double mean = 0;
  double rms = 0;
  double largest = 0;
};

template <class Size> Averages averagesOf(std::size_t count, Size size) {
  double largest = 0;
  for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, size(i));
  if (largest == 0 || std::isinf(largest)) return {largest, largest, largest};
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double scaled = size(i) / largest; // Keeps squares of 1e±200 finite.
    sum += scaled;
    squares += scaled * scaled;
  }
  return {largest * (sum / count), largest * std::sqrt(squares / count), largest};
}

/// The least of the numbers that so many of each thousand do not exceed.
double quantile(std::vector<double> numbers, std::size_t perThousand) {
  const auto rank =
      numbers.begin() + static_cast<std::ptrdiff_t>(llvm::divideCeil(perThousand * numbers.size(), 1000) - 1);
  std::ranges::nth_element(numbers, rank);
  return *rank;
}

std::vector<double> errorsOfValues(const Measure& measure, Values exact, Values approximate) {
  std::vector<double> errors;
  errors.reserve(exact.size());
  for (const auto& [wanted, given] : llvm::zip_equal(exact, approximate))
    errors.push_back(errorOfValue(measure, wanted, given));
  return errors;
}

double ratio(double part, double whole) { return part == 0 ? 0 : part / whole; }

/// Of the values that should have been one number, so that a rare one cannot go missing.
double largestMissedShare(Values exact, Values approximate) {
  struct Tally {
    double count = 0, missed = 0;
  };
  std::unordered_map<double, Tally> byValue;
  Tally ofNan;
  for (const auto& [wanted, given] : llvm::zip_equal(exact, approximate)) {
    Tally& tally = std::isnan(wanted) ? ofNan : byValue[wanted];
    ++tally.count;
    tally.missed += errorOfValue({}, wanted, given) > 0 ? 1 : 0;
  }
  double largest = ratio(ofNan.missed, ofNan.count);
  for (const auto& [value, tally] : byValue) largest = std::max(largest, ratio(tally.missed, tally.count));
  return largest;
}

double parseBudget(llvm::StringRef item, Metric metric) {
  llvm::StringRef digits = item;
  const bool isPercentage = digits.consume_back("%");
  const bool isDecibels = !isPercentage && digits.consume_back_insensitive("dB");
  double value = 0;
  if (!llvm::to_float(digits.trim(), value) || !std::isfinite(value) || value <= 0)
    fail("the budget '{0}' is not a positive number; write a list such as 0.1%,1%,5%", item);
  if (metric == Metric::Psnr) {
    if (isPercentage) fail("the budget '{0}' is a percentage, and psnr is in decibels, as in 40dB", item);
    return std::pow(10, -value / 20);
  }
  if (isDecibels) fail("the budget '{0}' is in decibels, which need --metric psnr", item);
  if (traitsOf(metric).hasUnit) {
    if (isPercentage)
      fail("the budget '{0}' is a percentage, and {1} is in the output's own unit", item, nameOf(metric));
    return value;
  }
  if (!isPercentage && value >= 1)
    fail("the budget '{0}' means {1}%; write {0}% or {1}%", item, llvm::format("%g", 100 * value));
  return isPercentage ? value / 100 : value;
}

} // namespace

Metric parseMetric(std::string_view name) {
  std::vector<std::string> names;
  for (const MetricTraits& each : kMetrics) {
    if (each.name == name) return each.metric;
    names.emplace_back(each.name);
  }
  fail("unknown metric '{0}'{1}", name, suggestion(name, names));
}

bool fromJSON(const json::Value& value, Metric& metric, json::Path path) {
  const auto* found =
      std::ranges::find(kMetrics, std::string_view(value.getAsString().value_or("")), &MetricTraits::name);
  if (found != kMetrics.end()) metric = found->metric;
  return require(found != kMetrics.end(), path, "expected a metric");
}

double defaultFloor(Values exact) {
  std::vector<double> sizes;
  bool reachesDown = false;
  bool reachesUp = false;
  for (const double value : exact) {
    if (!std::isfinite(value)) continue;
    reachesDown |= value <= 0;
    reachesUp |= value >= 0;
    if (value != 0) sizes.push_back(std::abs(value));
  }
  return reachesDown && reachesUp && !sizes.empty() ? quantile(std::move(sizes), 500) : 0;
}

each::Step stepOf(ScalarType type, Values exact) {
  switch (type) {
  case ScalarType::Half: return {0x1p-10, 0x1p-24};
  case ScalarType::BFloat16: return {0x1p-7, 0x1p-133};
  case ScalarType::Float: return {0x1p-23, 0x1p-149};
  case ScalarType::Double: return {0x1p-52, 0x1p-1074};
  case ScalarType::Bool:
  case ScalarType::Integer: break;
  }
  std::set<double> levels;
  for (const double value : exact)
    if (!std::isnan(value) && levels.insert(value).second && levels.size() > each::kMostCodes) return {0, 1};
  return {};
}

Tail measureTail(const Measure& measure, Values exact, Values approximate) {
  const double floor = measure.floor ? *measure.floor : defaultFloor(exact);
  if (exact.empty()) return {.floor = floor};
  std::vector<double> errors =
      errorsOfValues({.metric = Metric::Each, .floor = floor, .step = measure.step}, exact, approximate);
  const double worst = std::ranges::max(errors);
  return {quantile(std::move(errors), each::kPerThousand), worst, floor};
}

std::string describeTail(const Tail& tail) {
  return text("99.9% within {0}, worst {1}, floor {2}", describeError(Metric::Each, tail.p999),
              describeError(Metric::Each, tail.worst), withDigits(tail.floor, 3));
}

double measureError(const Measure& measure, Values exact, Values approximate) {
  const std::size_t count = exact.size();
  if (count == 0) return 0;
  for (std::size_t i = 0; i < count; ++i)
    if (std::isfinite(exact[i]) && !std::isfinite(approximate[i])) return kUnbounded;

  const auto error = [&](std::size_t i) { return errorOfValue(measure, exact[i], approximate[i]); };
  const auto errors = [&] { return averagesOf(count, error); };
  const auto sizes = [&] {
    return averagesOf(count, [&](std::size_t i) { return std::isfinite(exact[i]) ? std::abs(exact[i]) : 0; });
  };
  switch (measure.metric) {
  case Metric::L2: return ratio(errors().rms, sizes().rms);
  case Metric::L1: return ratio(errors().mean, sizes().mean);
  case Metric::MeanRel: return errors().mean;
  case Metric::MaxRel:
  case Metric::MaxAbs: return errors().largest;
  case Metric::Mismatch: return largestMissedShare(exact, approximate);
  case Metric::Rmse: return errors().rms;
  case Metric::Psnr: return ratio(errors().rms, measure.peak > 0 ? measure.peak : sizes().largest);
  case Metric::P99Rel: return quantile(errorsOfValues(measure, exact, approximate), 990);
  case Metric::Each: break;
  }
  return measureTail(measure, exact, approximate).figure();
}

std::vector<double> parseBudgets(std::string_view list, Metric metric) {
  llvm::SmallVector<llvm::StringRef> items;
  llvm::StringRef(list).split(items, ',');
  std::vector<double> budgets;
  for (const llvm::StringRef item : items)
    if (const double budget = parseBudget(item.trim(), metric); !llvm::is_contained(budgets, budget))
      budgets.push_back(budget);
  return budgets;
}

std::string spellBudget(Metric metric, double budget) {
  if (metric == Metric::Psnr) return withDigits(-20 * std::log10(budget), 12) + "dB";
  return traitsOf(metric).hasUnit ? withDigits(budget, 12) : withDigits(100 * budget, 12) + "%";
}

std::string formatQuality(Metric metric, double error) {
  if (!std::isfinite(error)) return "unbounded";
  if (metric == Metric::Psnr) return withDigits(20 * std::log10(1 / error), 3) + " dB";
  if (error >= 1 && !traitsOf(metric).hasUnit) return withDigits(std::round(100 * error), 6) + "%";
  return describeError(metric, error);
}

std::string describeError(Metric metric, double error) {
  if (!std::isfinite(error)) return "not finite";
  return traitsOf(metric).hasUnit ? withDigits(error, 3) : withDigits(100 * error, 3) + "%";
}

} // namespace approxcc
