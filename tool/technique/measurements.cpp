#include "technique/measurements.h"

#include "ir/scalar.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace approxcc {

double InputDomain::placeholder() const {
  if (values.empty()) return std::clamp(0.0, low, high);
  return std::ranges::min(values, {}, [](double value) { return std::abs(value); });
}

bool InputDomain::admits(double x, ScalarType type) const {
  const auto isX = [&](double value) { return boundFor(value, type) == x; };
  return x >= boundFor(low, type) && x <= boundFor(high, type) &&
         (values.empty() || std::ranges::any_of(values, isX));
}

std::string describeDomain(const InputDomain& domain) {
  // Whole numbers keep all their digits.
  const auto spelled = [](double number) {
    return withDigits(number, number == std::trunc(number) ? 15 : 6);
  };
  if (domain.isUnread) return domain.input + " not read";
  if (domain.isAny) return "any " + domain.input;
  if (domain.low == domain.high) return text("{0} = {1}", domain.input, spelled(domain.low));
  if (domain.values.empty())
    return text("{0} in [{1}, {2}]", domain.input, spelled(domain.low), spelled(domain.high));
  return domain.input + " in {" + llvm::join(llvm::map_range(domain.values, spelled), ", ") + "}";
}

bool mapMembers(Members& map, InputDomain& domain) {
  constexpr std::size_t kMaxListed = 256;
  const auto isInside = [&](double x) { return x >= domain.low && x <= domain.high; };
  return map("input", domain.input) && map("low", domain.low, finiteNumber) &&
         map("high", domain.high, finiteNumber) && map.ifPresent("values", domain.values) &&
         map.ifPresent("unread", domain.isUnread) && map.ifPresent("any", domain.isAny) &&
         map.require(domain.low <= domain.high, "low", "expected no more than high") &&
         map.require(domain.values.size() <= kMaxListed && llvm::all_of(domain.values, isInside), "values",
                     "expected up to 256 numbers from low to high");
}

bool mapMembers(Members& map, WorstCall& call) {
  const auto measured = nullAs(std::numeric_limits<double>::quiet_NaN());
  return map("inputs", call.inputs, arrayOf(measured)) && map("exact", call.exact, measured) &&
         map("approximate", call.approximate, measured);
}

constexpr std::size_t kMaxBins = 256;

bool mapMembers(Members& map, ErrorCurve& curve) {
  const auto errors = arrayOf(nullAs(HUGE_VAL));
  return map("input", curve.input) && map("log", curve.logarithmic) &&
         map("at", curve.at, arrayOf(finiteNumber)) && map("mean", curve.mean, errors) &&
         map("largest", curve.largest, errors) &&
         map.require(!curve.at.empty() && curve.at.size() <= kMaxBins &&
                         curve.mean.size() == curve.at.size() && curve.largest.size() == curve.at.size(),
                     "at", "expected 1 to 256 numbers, as many as in mean and in largest");
}

bool mapMembers(Members& map, Breakdown& breakdown) {
  return map("without_error", breakdown.withoutError) && map("unbounded", breakdown.unbounded) &&
         map("lowest", breakdown.lowest, finiteNumber) && map("counts", breakdown.counts) &&
         map("curves", breakdown.curves) &&
         map.require(breakdown.lowest > 0, "lowest", "expected a positive number") &&
         map.require(breakdown.counts.size() <= kMaxBins, "counts", "expected up to 256 numbers");
}

bool mapMembers(Members& map, Tail& tail) {
  return map("p999", tail.p999, nullAs(HUGE_VAL)) && map("worst", tail.worst, nullAs(HUGE_VAL)) &&
         map("floor", tail.floor, amount) &&
         map.require(std::isfinite(tail.floor), "floor", "expected a finite number");
}

bool mapMembers(Members& map, OutputError& error) {
  std::map<std::string, std::optional<double>> metrics;
  if (!(map("output", error.output) && map("metrics", metrics) && map("worst", error.worst) &&
        map("breakdown", error.breakdown) && map("tail", error.tail) &&
        map.ifPresent("relative_step", error.step.relative, amount) &&
        map.ifPresent("absolute_step", error.step.absolute, amount)))
    return false;
  for (const auto& [name, value] : metrics)
    if (const std::optional<Metric> metric = regionMetricNamed(name))
      error.metrics[*metric] = value.value_or(HUGE_VAL);
  return map.require(llvm::all_of(error.metrics, [](const auto& each) { return each.second >= 0; }),
                     "metrics", "expected numbers of 0 or more");
}

std::string domainLine(const InputDomain& domain) {
  RawMembers members = {
      {"input", inOneLine(domain.input)}, {"low", inOneLine(domain.low)}, {"high", inOneLine(domain.high)}};
  if (!domain.values.empty()) members.emplace_back("values", inOneLine(domain.values));
  if (domain.isUnread) members.emplace_back("unread", "true");
  if (domain.isAny) members.emplace_back("any", "true");
  return objectInOneLine(members);
}

void writeError(json::OStream& stream, const OutputError& error) {
  RawMembers metrics;
  for (const auto& [metric, value] : error.metrics) metrics.emplace_back(nameOf(metric), inOneLine(value));
  writeText(stream, "output", error.output);
  writeRaw(stream, "metrics", objectInOneLine(metrics));
  if (error.tail) {
    writeRaw(stream, "tail",
             objectInOneLine({{"p999", inOneLine(error.tail->p999)},
                              {"worst", inOneLine(error.tail->worst)},
                              {"floor", inOneLine(error.tail->floor)}}));
    writeAmount(stream, "relative_step", error.step.relative);
    writeAmount(stream, "absolute_step", error.step.absolute);
  }
  writeLines(stream, "worst", error.worst, [](const WorstCall& call) {
    return objectInOneLine({{"inputs", inOneLine(call.inputs)},
                            {"exact", inOneLine(call.exact)},
                            {"approximate", inOneLine(call.approximate)}});
  });
  if (!error.breakdown) return;
  stream.attributeObject("breakdown", [&, &breakdown = *error.breakdown] {
    stream.attribute("without_error", breakdown.withoutError);
    stream.attribute("unbounded", breakdown.unbounded);
    writeAmount(stream, "lowest", breakdown.lowest);
    writeRaw(stream, "counts", inOneLine(breakdown.counts));
    writeLines(stream, "curves", breakdown.curves, [](const ErrorCurve& curve) {
      return objectInOneLine({{"input", inOneLine(curve.input)},
                              {"log", curve.logarithmic ? "true" : "false"},
                              {"at", inOneLine(curve.at)},
                              {"mean", inOneLine(curve.mean)},
                              {"largest", inOneLine(curve.largest)}});
    });
  });
}

} // namespace approxcc
