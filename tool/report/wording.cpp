#include "report/wording.h"

#include "ir/measure.h"
#include "support/error.h"

#include <llvm/Support/Format.h>

#include <cmath>

namespace approxcc::report {

std::string rounded(double number, int digits) {
  if (std::isnan(number)) return "not finite";
  // `%g` would write 1230 as 1.23e+03.
  const bool isLong = std::abs(number) >= std::pow(10, digits) - 0.5 && std::abs(number) < 1e9;
  return text("{0}", isLong ? llvm::format("%.*f", 0, number) : llvm::format("%.*g", digits, number));
}

std::string percentage(double share) {
  return share > 0.9995 && share < 1 ? "over 99.9%" : rounded(100 * share) + "%";
}

std::string inUnitOf(Metric metric, double error) {
  return traitsOf(metric).hasUnit || !std::isfinite(error) ? describeError(metric, error) : percentage(error);
}

std::string grouped(std::uint64_t count) { return text("{0:N}", count); }

std::string counted(std::uint64_t count, const std::string& noun) {
  return text("{0} {1}{2}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) { return duration(seconds, seconds); }

std::string duration(double seconds, double scale) {
  if (scale >= 1) return rounded(seconds) + " s";
  return scale >= 1e-3 ? rounded(1e3 * seconds) + " ms" : rounded(1e6 * seconds) + " µs";
}

std::string factor(double ratio) { return rounded(ratio) + "×"; }

Cell errorCell(std::string shown, double error, double budget) {
  const bool isWithin = error <= budget;
  return {std::move(shown), isWithin ? Tone::Good : Tone::Bad,
          isWithin ? (error > 0 ? error / budget : 0) : 1};
}

} // namespace approxcc::report
