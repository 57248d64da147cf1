#include "tune/quality/reference.h"

#include "support/error.h"
#include "tune/quality/rounding.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <ranges>

namespace approxcc {
namespace {

constexpr std::size_t kMostListed = 10;

std::string describeShape(const ProgramOutput& output) {
  if (output.shape.size() <= 1) return countOf(output.values.size(), "number");
  return text("the shape {0:$[ x ]}", llvm::make_range(output.shape.begin(), output.shape.end()));
}

/// Reads well after "NAME has". Empty if the two can be compared.
std::string differenceInShape(const ProgramOutput& exact, const ProgramOutput& other) {
  if (other.values.size() == exact.values.size() && other.shape == exact.shape)
    return other.peak == exact.peak ? "" : text("a white of {0:F0}, not {1:F0}", other.peak, exact.peak);
  std::string difference = text("{0}, not {1}", describeShape(other), describeShape(exact));
  const auto countIn = [](const TextLine& line) { return llvm::count(line.words, kValueMark); };
  auto own = std::views::filter(other.lines, countIn);
  auto wanted = std::views::filter(exact.lines, countIn);
  const auto isAlike = [&](const TextLine& one, const TextLine& another) {
    return countIn(one) == countIn(another);
  };
  const auto line = std::ranges::mismatch(own, wanted, isAlike).in1;
  if (line != own.end()) difference += text(", from line {0} ({1}) on", line->number, quotedWording(*line));
  return difference;
}

std::string placeOf(const ProgramOutput& output, std::size_t index) {
  return output.lines.empty() ? text("at index {0}", index)
                              : text("on line {0}", lineOf(output, index).number);
}

std::string shownLine(const ProgramOutput& output, std::size_t index) {
  constexpr std::size_t kMostShown = 120;
  const TextLine& line = lineOf(output, index);
  return text("\n    {0}: {1}{2}", line.number, line.text.substr(0, kMostShown),
              line.text.size() > kMostShown ? "..." : "");
}

/// A raw file may hold inputs beside results. Those are the same to the bit, and must not add to a norm.
Field changedValues(const ProgramOutput& exact, const ProgramOutput& output) {
  Field changed;
  for (std::size_t i = 0; i < exact.values.size(); ++i)
    if (exact.values[i] != output.values[i]) changed.indices.push_back(i);
  return changed;
}

std::vector<double> valuesOf(const ProgramOutput& output, const Field& field) {
  std::vector<double> values;
  values.reserve(field.indices.size());
  for (const std::size_t index : field.indices) values.push_back(output.values[index]);
  return values;
}

/// Nor must those inputs raise the floor of the results, where enough has changed to be a result.
double floorOfRaw(const ProgramOutput& exact, const ProgramOutput& output) {
  const double ofAll = defaultFloor(exact.values);
  const std::vector<double> changed = valuesOf(exact, changedValues(exact, output));
  if (changed.size() < std::max(kFewestRows, exact.values.size() / kShortAxis)) return ofAll;
  const double ofChanged = defaultFloor(changed);
  return llvm::all_of(changed, [](double value) { return value == 0; }) ? ofAll : std::min(ofAll, ofChanged);
}

/// Empty if all are 0.
std::string describeDefaultFloors(const ProgramOutput& exact, const std::vector<Field>& fields) {
  std::vector<std::string> floors;
  for (const Field& field : fields)
    if (const double floor = defaultFloor(valuesOf(exact, field)); floor > 0)
      floors.push_back(withDigits(floor, 3) + (fields.size() == 1 ? "" : " for " + field.name));
  return floors.empty() ? "" : listed(floors, kMostListed);
}

} // namespace

Reference::Reference(ProgramOutput exact, Measure measure, Ignored ignored)
    : measure(measure), ignored(std::move(ignored)) {
  std::vector<std::string> leftOut;
  this->exact = this->ignored.apply(std::move(exact), &leftOut);
  const std::string& name = this->exact.name;
  const std::vector<double>& values = this->exact.values;
  if (values.empty())
    fail("--ignore leaves nothing of {0}: it matches {1}", name, listed(leftOut, kMostListed));
  if (llvm::none_of(values, [](double value) { return std::isfinite(value); }))
    fail("every number in {0} is NaN or infinite, even in the exact run", name);
  fields = fieldsOf(this->exact);
  if (this->measure.peak == 0) this->measure.peak = this->exact.peak;

  if (!this->ignored.isEmpty())
    remarks.push_back(leftOut.empty()
                          ? text("--ignore matches nothing in {0}", name)
                          : text("--ignore leaves out of {0}: {1}", name, listed(leftOut, kMostListed)));
  if (measure.metric == Metric::Each && !measure.floor) {
    if (const std::string floors = describeDefaultFloors(this->exact, fields); !floors.empty())
      remarks.push_back(
          text("{0} reaches zero, so its errors are relative to a floor of {1}; --floor sets another", name,
               floors));
  } else if (traitsOf(measure.metric).isRelative && measure.floor.value_or(0) == 0 &&
             llvm::is_contained(values, 0.0)) {
    remarks.push_back(text("{0} holds zeros, whose relative error is unbounded without --floor", name));
  }
}

std::vector<double> Reference::errorsOf(const ProgramOutput& output) const {
  if (const std::string difference = differenceInShape(exact, output); !difference.empty())
    fail("{0} has {1}", output.name, difference);
  for (std::size_t i = 0; i < exact.values.size(); ++i)
    if (std::isfinite(exact.values[i]) && !std::isfinite(output.values[i]))
      fail("{0} has {1} {2}, where the exact result is finite", output.name,
           std::isnan(output.values[i]) ? "NaN" : "infinity", placeOf(output, i));

  Measure own = measure;
  if (exact.isRaw && measure.metric == Metric::Each && !measure.floor && fields.size() == 1)
    own.floor = floorOfRaw(exact, output);
  const auto errorOf = [&](const Field& field) {
    const std::vector<double> wanted = valuesOf(exact, field);
    std::vector<double> given = valuesOf(output, field);
    if (measure.metric == Metric::Each) {
      const Rounding rounding(exact, output, field, wanted);
      for (std::size_t i = 0; i < given.size(); ++i) given[i] = rounding.forgive(wanted[i], given[i]);
    }
    return measureError(own, wanted, given);
  };
  std::vector<double> errors;
  errors.reserve(fields.size());
  for (const Field& field : fields) errors.push_back(errorOf(field));
  const bool isNorm = measure.metric == Metric::L2 || measure.metric == Metric::L1;
  if (exact.isRaw && isNorm && fields.size() == 1) errors.front() = errorOf(changedValues(exact, output));
  return errors;
}

Deviation Reference::compare(ProgramOutput output) const {
  const std::vector<double> errors = errorsOf(ignored.apply(std::move(output)));
  const auto worst = std::ranges::max_element(errors);
  if (*worst == 0 || fields.size() == 1) return {*worst};
  const Field& field = fields[worst - errors.begin()];
  std::vector<bool> isWanted(exact.values.size(), true);
  for (const std::size_t index : field.indices) isWanted[index] = false;
  // Only a few numbers can be a timing that happened to repeat.
  const bool mayBeIncidental = field.indices.size() <= kShortAxis;
  return {*worst, field.name, mayBeIncidental ? ignoreFlag(exact, fields, field, isWanted) : ""};
}

double Reference::noiseOf(ProgramOutput again, double budget) const {
  again = ignored.apply(std::move(again));
  std::vector<double> errors;
  try {
    errors = errorsOf(again);
  } catch (const Error& error) {
    fail("two exact runs cannot be compared: in the later one, {0}; leave out lines that come and go with "
         "--ignore, write the result alone to a file, or judge it with --quality",
         error.what());
  }
  const double noise = std::ranges::max(errors);
  if (noise > budget)
    fail("two exact runs differ by more than the budget of {0}, in {1}:{2}",
         formatQuality(measure.metric, budget), exact.name, describeNoise(again, errors, budget));
  return noise;
}

std::string Reference::describeNoise(const ProgramOutput& again, const std::vector<double>& errors,
                                     double budget) const {
  // A timing may stand beside another that happened to stay within the budget.
  std::vector<bool> isWanted(exact.values.size());
  for (const auto& [field, error] : llvm::zip_equal(fields, errors))
    for (const std::size_t index : field.indices) isWanted[index] = isWanted[index] || error == 0;

  std::vector<std::string> places, flags;
  for (const auto& [field, error] : llvm::zip_equal(fields, errors)) {
    if (error <= budget) continue;
    std::string& place = places.emplace_back(text(
        "{0} by {1}", field.name.empty() ? "its numbers" : field.name, formatQuality(measure.metric, error)));
    if (exact.lines.empty() || places.size() > kMostListed) continue;
    const std::size_t index = std::ranges::max(
        field.indices, {}, [&](std::size_t i) { return std::abs(exact.values[i] - again.values[i]); });
    place += shownLine(exact, index) + shownLine(again, index);
    if (const std::string flag = ignoreFlag(exact, fields, field, isWanted);
        !flag.empty() && !llvm::is_contained(flags, flag))
      flags.push_back(flag);
  }
  const std::string others = "make the program repeatable, raise --error, or judge it with --quality";
  return text("\n  {0}\n{1}", listed(places, kMostListed, "\n  "),
              flags.empty() ? "Print to the standard error what is no result; otherwise " + others
                            : text("If that is no result, as a timing is not, add\n  {0}\nOtherwise {1}",
                                   llvm::join(flags, " "), others));
}

} // namespace approxcc
