#include "report/chart.h"

#include "report/html.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace approxcc::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;

/// Wider than a double, so that the span of any two is finite.
using Wide = long double;

/// The room at an end of an axis for zero or infinity, in percent.
constexpr double kPinnedRoom = 12;

/// Maps an axis's values to the percentages from 0 to 100.
class Scale {
public:
  Scale(const Axis& axis, std::vector<double> values, bool hasMargin) : axis(axis) {
    llvm::append_range(values, axis.covers);
    for (const double value : values) {
      hasZero = hasZero || isPinnedLow(value);
      hasInfinity = hasInfinity || isPinnedHigh(value);
      if (isPinnedLow(value) || isPinnedHigh(value)) continue;
      low = std::min(low, stretched(value));
      high = std::max(high, stretched(value));
    }
    if (low > high) low = high = 0;
    const Wide ofOneValue = axis.isLogarithmic || low == 0 ? 0.5 : std::abs(low) / 2;
    const Wide margin = low == high ? ofOneValue : (high - low) * (hasMargin ? 0.07 : 0);
    // Counts and speeds start at zero itself.
    if (axis.isLogarithmic || low != 0 || low == high) low -= margin;
    high += margin;
  }

  double operator()(double value) const {
    if (isPinnedLow(value)) return kPinnedRoom / 4;
    if (isPinnedHigh(value)) return 100 - (kPinnedRoom / 4);
    const double start = hasZero ? kPinnedRoom : 0;
    const double end = hasInfinity ? 100 - kPinnedRoom : 100;
    return start + ((end - start) * static_cast<double>((stretched(value) - low) / (high - low)));
  }

  [[nodiscard]] std::vector<double> ticks(std::size_t most) const {
    if (!axis.ticks.empty()) return axis.ticks;
    std::vector<double> found = axis.isLogarithmic ? logarithmicTicks(most) : evenTicks(low, high, most);
    if (hasZero) found.insert(found.begin(), 0);
    if (hasInfinity) found.push_back(HUGE_VAL);
    return found;
  }

private:
  [[nodiscard]] bool isPinnedLow(double value) const { return axis.isLogarithmic && value <= 0; }
  static bool isPinnedHigh(double value) { return !std::isfinite(value); }
  [[nodiscard]] Wide stretched(double value) const { return axis.isLogarithmic ? std::log10(value) : value; }

  /// The multiples of the smallest round step that gives at most `most`.
  static std::vector<double> evenTicks(Wide from, Wide to, std::size_t most, Wide leastStep = 0) {
    const Wide power = std::max(leastStep, std::pow(Wide{10}, std::floor(std::log10((to - from) / most))));
    for (const int multiple : {1, 2, 5, 10, 20}) {
      const Wide step = multiple * power;
      const Wide first = std::ceil((from / step) - 1e-9);
      const Wide count = std::floor((to / step) + 1e-9) - first + 1;
      if (!(count <= most)) continue;
      std::vector<double> found;
      found.reserve(most);
      for (int i = 0; i < count; ++i) found.push_back(static_cast<double>((first + i) * step) + 0.0);
      return found;
    }
    return {};
  }

  [[nodiscard]] std::vector<double> logarithmicTicks(std::size_t most) const {
    std::vector<double> found;
    for (const double exponent : evenTicks(low, high, most, 1)) found.push_back(std::pow(10, exponent));
    if (high - low > 2.5) return found;
    for (const std::vector<double>& multiples : {std::vector<double>{1, 2, 5}, {1, 3}}) {
      std::vector<double> finer;
      for (auto exponent = static_cast<int>(std::floor(low)); exponent <= high; ++exponent)
        for (const double multiple : multiples)
          if (const double tick = multiple * std::pow(10, exponent);
              stretched(tick) >= low && stretched(tick) <= high)
            finer.push_back(tick);
      if (finer.size() < 2) return evenTicks(std::pow(Wide{10}, low), std::pow(Wide{10}, high), most);
      if (finer.size() <= most) return finer;
    }
    return found;
  }

  const Axis& axis;
  Wide low = HUGE_VALL;
  Wide high = -HUGE_VALL;
  bool hasZero = false;
  bool hasInfinity = false;
};

std::vector<double> valuesAlong(const Chart& chart, bool isX) {
  std::vector<double> values;
  for (const Series& series : chart.series)
    for (const Point& point : series.points) values.push_back(isX ? point.x : point.y);
  for (const Bar& bar : chart.bars)
    values.insert(values.end(), {isX ? bar.from : 0, isX ? bar.to : bar.height});
  for (const Rule& rule : chart.rules)
    if (rule.isVertical == isX) values.push_back(rule.at);
  return values;
}

std::string place(double percent) { return text("{0:F2}", percent); }

class Layout {
public:
  explicit Layout(const Chart& chart)
      : chart(chart),
        x(chart.x, valuesAlong(chart, true), chart.isLarge || !chart.bars.empty() || !chart.x.ticks.empty()),
        y(chart.y, valuesAlong(chart, false), true) {}

  [[nodiscard]] Object values() const {
    const std::size_t most = chart.isLarge ? 6 : 5;
    const auto tick = [](const Axis& axis, double value, double at) {
      return Object{{"at", place(at)}, {"label", std::isinf(value) ? "∞" : shown(axis.label(value))}};
    };
    return Object{
        {"isLarge", chart.isLarge},
        {"xTitle", shown(chart.x.title)},
        {"yTitle", shown(chart.y.title)},
        {"xTicks", listOf(x.ticks(most - 1), [&](double value) { return tick(chart.x, value, x(value)); })},
        {"yTicks", listOf(y.ticks(most), [&](double value) { return tick(chart.y, value, 100 - y(value)); })},
        {"bars", listOf(chart.bars, [&](const Bar& bar) { return barOf(bar); })},
        {"rules", listOf(chart.rules, [&](const Rule& rule) { return ruleOf(rule); })},
        {"series", listOf(chart.series, [&](const Series& series) { return seriesOf(series); })}};
  }

private:
  [[nodiscard]] Object barOf(const Bar& bar) const {
    // Rare large errors matter most, so no bar is too low to see.
    const double height = std::max(y(bar.height), 1.0);
    return Object{{"x", place(x(bar.from))},
                  {"y", place(100 - height)},
                  {"width", place(0.9 * (x(bar.to) - x(bar.from)))},
                  {"height", place(height)},
                  {"description", shown(bar.description)}};
  }

  [[nodiscard]] Object ruleOf(const Rule& rule) const {
    const double at = rule.isVertical ? x(rule.at) : 100 - y(rule.at);
    return Object{{"isVertical", rule.isVertical},
                  {"at", place(at)},
                  {"isFar", rule.isVertical && at > 60},
                  {"label", shown(chart.isLarge ? rule.label : "")}};
  }

  [[nodiscard]] Object seriesOf(const Series& series) const {
    std::string path;
    Array points;
    for (const Point& point : series.points) {
      const std::string across = place(x(point.x));
      const std::string down = place(100 - y(point.y));
      if (series.isJoined) path += text("{0},{1} ", across, down);
      points.push_back(Object{{"x", across},
                              {"y", down},
                              {"radius", series.isJoined ? "2" : "4"},
                              {"description", shown(point.description)},
                              {"label", shown(point.label)}});
    }
    return Object{{"style", series.style}, {"path", shown(path)}, {"points", std::move(points)}};
  }

  const Chart& chart;
  Scale x;
  Scale y;
};

} // namespace

Object layOut(const Chart& chart) { return Layout(chart).values(); }

} // namespace approxcc::report
