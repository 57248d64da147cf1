#include "quality/reference.h"

#include "quality/fields.h"
#include "support/error.h"
#include "support/hash.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <cmath>

namespace approxcc {
namespace {

std::string describeShape(const ProgramOutput& output) {
  if (output.shape.size() <= 1)
    return text("{0} number{1}", output.values.size(), output.values.size() == 1 ? "" : "s");
  return text("the shape {0:$[ x ]}", llvm::make_range(output.shape.begin(), output.shape.end()));
}

/// Reads well after "NAME has". Empty if the two can be compared.
std::string differenceInShape(const ProgramOutput& exact, const ProgramOutput& other) {
  if (other.values.size() == exact.values.size() && other.shape == exact.shape)
    return other.peak == exact.peak ? "" : text("a white of {0:F0}, not {1:F0}", other.peak, exact.peak);
  std::string difference = text("{0}, not {1}", describeShape(other), describeShape(exact));
  const auto hasEquallyMany = [](const TextLine& one, const TextLine& another) {
    return llvm::count(one.words, kValueMark) == llvm::count(another.words, kValueMark);
  };
  const auto line = std::ranges::mismatch(other.lines, exact.lines, hasEquallyMany).in1;
  if (line != other.lines.end()) difference += ", from " + describeLine(*line) + " on";
  return difference;
}

std::string placeOf(const ProgramOutput& output, std::size_t index) {
  const auto after = std::ranges::upper_bound(output.lines, index, {}, &TextLine::firstValue);
  return after == output.lines.begin() ? text("at index {0}", index)
                                       : text("on line {0}", (after - 1)->number);
}

std::vector<double> without(const std::vector<bool>& skipped, const std::vector<double>& values) {
  std::vector<double> kept;
  for (std::size_t i = 0; i < values.size(); ++i)
    if (!skipped[i]) kept.push_back(values[i]);
  return kept;
}

void checkComparable(const ProgramOutput& first, const ProgramOutput& later) {
  if (const std::string difference = differenceInShape(first, later); !difference.empty())
    fail("two exact runs cannot be compared: in the later one, {0} has {1}; write the result alone to a "
         "file, or judge it with --quality",
         first.name, difference);
}

} // namespace

Reference::Reference(ProgramOutput first, ProgramOutput second, Measure measure,
                     llvm::function_ref<ProgramOutput()> runAgain)
    : exact(std::move(first)), measure(measure) {
  if (this->measure.peak == 0) this->measure.peak = exact.peak;
  checkComparable(exact, second);
  incidentals = findIncidentals(exact, second, [&] {
    ProgramOutput later = runAgain();
    checkComparable(exact, later);
    return later;
  });
  // Timings stay out when labels do.
  for (std::size_t i = 0; i < incidentals.labels.size(); ++i)
    if (!isCompared(i)) incidentals.labels[i] = true;

  const auto has = [&](auto test) {
    return llvm::any_of(llvm::seq(exact.values.size()),
                        [&](std::size_t i) { return isCompared(i) && test(exact.values[i]); });
  };
  if (!has([](double) { return true; }))
    fail("{0}, and nothing else; print the result too, or name its file", incidentals.notes.front());
  if (!has([](double value) { return std::isfinite(value); }))
    fail("every number in {0} is NaN or infinite, even in the exact run", exact.name);
  if (!exact.guess.empty())
    incidentals.notes.push_back(
        text("{0} is read as {1}; an extension such as .f32, .f64 or .i32 names a raw type", exact.name,
             exact.guess));
  if (nameOf(measure.metric).ends_with("_rel") && measure.floor == 0 &&
      has([](double value) { return value == 0; }))
    incidentals.notes.push_back(
        text("{0} holds zeros, whose relative error is unbounded without --floor", exact.name));

  try {
    ownError = errorOf(second);
  } catch (const Error& error) {
    fail("two exact runs cannot be compared: in the later one, {0}", error.what());
  }
}

double Reference::errorOf(const ProgramOutput& output) const {
  if (const std::string difference = differenceInShape(exact, output); !difference.empty())
    fail("{0} has {1}", output.name, difference);
  for (std::size_t i = 0; i < exact.values.size(); ++i)
    if (std::isfinite(exact.values[i]) && !std::isfinite(output.values[i]) && isCompared(i))
      fail("{0} has {1} {2}, where the exact result is finite", output.name,
           std::isnan(output.values[i]) ? "NaN" : "infinity", placeOf(output, i));
  const double error = errorWithout(incidentals.leftOut, output);
  return incidentals.labels.empty() ? error : std::max(error, errorWithout(incidentals.labels, output));
}

std::string Reference::hashOfLeftOut() const {
  std::string indices;
  for (std::size_t i = 0; i < incidentals.leftOut.size(); ++i)
    if (!isCompared(i)) indices += std::to_string(i) + " ";
  return shortHash(indices);
}

bool Reference::isCompared(std::size_t index) const {
  return incidentals.leftOut.empty() || !incidentals.leftOut[index];
}

double Reference::errorWithout(const std::vector<bool>& skipped, const ProgramOutput& output) const {
  if (skipped.empty()) return measureError(measure, exact.values, output.values);
  return measureError(measure, without(skipped, exact.values), without(skipped, output.values));
}

} // namespace approxcc
