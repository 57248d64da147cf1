#include "quality/incidental.h"

#include "quality/fields.h"
#include "quality/timing_names.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <map>

namespace approxcc {
namespace {

using llvm::StringRef;

/// Sums in another order differ by less, and timings by more.
constexpr double kRoundingNoise = 1e-5;

bool isWhole(double value) { return value == std::trunc(value); }
bool isSame(double one, double other) { return one == other || (std::isnan(one) && std::isnan(other)); }

/// With so few digits, two timings can agree by chance.
bool isCoarse(double value) {
  if (value == 0 || !std::isfinite(value)) return true;
  const double scaled = value * std::pow(10, 3 - std::floor(std::log10(std::abs(value))));
  return std::abs(scaled - std::round(scaled)) < 1e-6;
}

/// What the exact runs show a field to be.
enum class Kind : std::uint8_t { Timing, SteadyTiming, Stray, Noisy, PossibleTiming, Result };

bool isLeftOut(Kind kind) {
  return kind == Kind::Timing || kind == Kind::SteadyTiming || kind == Kind::Stray;
}

class Finder {
public:
  Finder(const ProgramOutput& first, ProgramOutput& second)
      : first(first), second(second), fields(fieldsOf(first)) {
    countFractions();
  }

  Incidentals find(llvm::function_ref<ProgramOutput()> runAgain) {
    recheckTimings(runAgain);
    found.leftOut.resize(first.values.size());
    std::map<Kind, Places> places;
    for (const Field& field : fields) {
      const Kind kind = kindOf(field);
      if (kind != Kind::Result) places[kind].push_back(describeField(field));
      for (const std::size_t index : field.indices) found.leftOut[index] = isLeftOut(kind);
    }
    note("holds timings or the like, which are not compared", places[Kind::Timing]);
    note("holds numbers that did not vary but are plainly named as timings, and those are not compared",
         places[Kind::SteadyTiming]);
    note("holds numbers that vary from run to run while the rest do not, and those are not compared",
         places[Kind::Stray]);
    note("holds numbers that vary from run to run, which count as noise", places[Kind::Noisy]);
    note("holds numbers that could be timings by their names, but never varied, so they are compared as "
         "results",
         places[Kind::PossibleTiming]);
    note("holds text that varies from run to run, and only its numbers are compared",
         linesWithVaryingWords());
    findLabels();
    return std::move(found);
  }

private:
  /// In the order of the text.
  using Places = std::vector<std::string>;

  template <class Test> static bool any(const Field& field, Test test) {
    return llvm::any_of(field.indices, test);
  }

  void countFractions() {
    steadyFractions = varyingFractions = 0;
    for (const auto& [one, other] : llvm::zip(first.values, second.values))
      if (!isWhole(one)) ++(isSame(one, other) ? steadyFractions : varyingFractions);
  }

  /// Even a timing with five digits repeats once in some hundred runs.
  void recheckTimings(llvm::function_ref<ProgramOutput()> runAgain) {
    constexpr int kMostFurtherRuns = 2;
    for (int run = 0; run < kMostFurtherRuns; ++run) {
      std::vector<std::size_t> doubtful;
      for (const Field& field : fields)
        if (timingNameIn(field.caption) != TimingName::None && !isLeftOut(kindOf(field)))
          llvm::append_range(doubtful, field.indices);
      if (doubtful.empty()) return;
      const ProgramOutput later = runAgain();
      for (const std::size_t i : doubtful)
        if (std::abs(later.values[i] - first.values[i]) > std::abs(second.values[i] - first.values[i]))
          second.values[i] = later.values[i];
      countFractions();
    }
  }

  /// Timings vary throughout, while rounding shows in a few values that are near zero.
  [[nodiscard]] bool varies(const Field& field) const {
    constexpr double kSecondsSince1970 = 1e9;
    const std::size_t count = llvm::count_if(field.indices, [&](std::size_t i) {
      const double size = std::abs(first.values[i]);
      const bool mayRound = size < kSecondsSince1970 && !isWhole(size);
      return std::abs(second.values[i] - first.values[i]) > (mayRound ? kRoundingNoise * size : 0);
    });
    return 10 * count >= field.indices.size();
  }

  [[nodiscard]] Kind kindOf(const Field& field) const {
    constexpr std::size_t kMostAgreeingByChance = 2;
    const TimingName name = timingNameIn(field.caption);
    if (name != TimingName::None && varies(field)) return Kind::Timing;
    if (name == TimingName::Plain && field.indices.size() <= kMostAgreeingByChance &&
        !any(field, [&](std::size_t i) { return !isCoarse(first.values[i]); }))
      return Kind::SteadyTiming;
    if (isStray(field)) return Kind::Stray;
    if (any(field, [&](std::size_t i) { return !isSame(first.values[i], second.values[i]); }))
      return Kind::Noisy;
    return name == TimingName::None ? Kind::Result : Kind::PossibleTiming;
  }

  /// A lone number that varies, in a long result that does not.
  [[nodiscard]] bool isStray(const Field& field) const {
    constexpr std::size_t kSteadyForEach = 50;
    return field.indices.size() == 1 && varies(field) &&
           steadyFractions >= kSteadyForEach * std::max<std::size_t>(varyingFractions, 1);
  }

  [[nodiscard]] Places linesWithVaryingWords() const {
    Places lines;
    for (const auto& [one, other] : llvm::zip(first.lines, second.lines))
      if (one.words != other.words) lines.push_back(describeLine(one));
    return lines;
  }

  [[nodiscard]] bool countsRows(const Field& field) const {
    const auto isStep = [&](std::size_t one, std::size_t next) {
      // Rows may be numbered `(1)`, which reads as negative.
      return first.values[next] == first.values[one] + 1 ||
             first.values[next] == -std::abs(first.values[one]) - 1;
    };
    const std::vector<std::size_t>& at = field.indices;
    return at.size() > 2 && std::equal(at.begin(), at.end() - 1, at.begin() + 1, isStep);
  }

  void findLabels() {
    const bool hasFractions = llvm::any_of(llvm::seq(first.values.size()), [&](std::size_t i) {
      return !found.leftOut[i] && std::isfinite(first.values[i]) && !isWhole(first.values[i]);
    });
    Places places;
    std::vector<bool> labels(first.values.size());
    for (const Field& field : fields) {
      if (found.leftOut[field.indices.front()] ||
          any(field, [&](std::size_t i) { return !isWhole(first.values[i]); }))
        continue;
      if (!any(field, [&](std::size_t i) { return first.values[i] != 0; }) ||
          !(hasFractions || countsRows(field)))
        continue;
      places.push_back(describeField(field));
      for (const std::size_t index : field.indices) labels[index] = true;
    }
    if (!places.empty()) found.labels = std::move(labels);
    note(
        "holds whole numbers that may be counts or row numbers, so its error is the larger of those with and "
        "without them",
        places);
  }

  void note(StringRef what, llvm::ArrayRef<std::string> places) {
    constexpr std::size_t kMaxListed = 10;
    if (places.empty()) return;
    std::string listed = llvm::join(places.take_front(kMaxListed), ", ");
    if (places.size() > kMaxListed) listed += text(", and {0} more", places.size() - kMaxListed);
    found.notes.push_back(text("{0} {1}: {2}", first.name, what, listed));
  }

  const ProgramOutput& first;
  ProgramOutput& second;
  std::vector<Field> fields;
  std::size_t steadyFractions = 0;
  std::size_t varyingFractions = 0;
  Incidentals found;
};

} // namespace

Incidentals findIncidentals(const ProgramOutput& first, ProgramOutput& second,
                            llvm::function_ref<ProgramOutput()> runAgain) {
  if (!first.lines.empty()) return Finder(first, second).find(runAgain);
  Incidentals found;
  if (!first.hasAlpha) return found;
  const std::size_t channels = first.shape.back();
  found.labels.resize(first.values.size());
  for (std::size_t i = channels - 1; i < found.labels.size(); i += channels) found.labels[i] = true;
  return found;
}

} // namespace approxcc
