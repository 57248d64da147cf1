#pragma once

#include <llvm/Support/JSON.h>

#include <functional>
#include <string>
#include <vector>

namespace approxcc::report {

struct Axis {
  std::string title;
  std::function<std::string(double)> label;
  /// Zero and infinity then get places of their own, at its ends.
  bool isLogarithmic = false;
  /// Values to make room for, besides those that are drawn.
  std::vector<double> covers;
  /// Empty: round numbers.
  std::vector<double> ticks;
};

struct Point {
  double x = 0;
  double y = 0;
  /// Shown under the pointer.
  std::string description;
  /// Written beside it.
  std::string label;
};

struct Series {
  /// A class of templates/report.css.
  std::string style;
  std::string name;
  std::vector<Point> points;
  bool isJoined = false;
};

struct Bar {
  double from = 0;
  double to = 0;
  double height = 0;
  std::string description;
};

/// A line across the chart, at a value of one axis.
struct Rule {
  bool isVertical = false;
  double at = 0;
  /// Beside the line in a large chart, and in the legend of small ones.
  std::string label;
};

struct Chart {
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Bar> bars;
  std::vector<Rule> rules;
  bool isLarge = false;
};

/// The template's values. Places are percentages, so that a chart fits any width and its text keeps its size.
llvm::json::Object layOut(const Chart& chart);

} // namespace approxcc::report
