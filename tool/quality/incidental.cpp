#include "quality/incidental.h"

#include "samples/columns.h"
#include "samples/csv_cells.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <cmath>
#include <set>

namespace approxcc {
namespace {

using llvm::StringRef;

/// A line with more values is a row of an array, whose columns have no meaning of their own.
constexpr std::size_t kMaxFieldsInLine = 64;
/// Sums in another order differ by less, and timings by more.
constexpr double kRoundingNoise = 1e-5;

/// Names and units, between spaces. A result could have one of the second list too: two of those make it sure.
constexpr StringRef kSureSigns =
    " ms us \xc2\xb5s \xce\xbcs ns msec usec millisecond milliseconds microsecond microseconds nanosecond "
    "nanoseconds "
    "elapsed took runtime walltime speedup throughput flops mflops gflops tflops fps pid timestamp ";
constexpr StringRef kWeakSigns =
    " s sec secs second seconds time times timing duration latency wall clock cycles "
    "ticks kernel bandwidth gb mb gib mib gflop tflop date process seed ";

/// The values at one place of all lines that read alike: a column of a table, or one labelled number.
struct Field {
  const TextLine* line = nullptr;
  /// The words that name it.
  std::string caption;
  std::vector<std::size_t> indices;
};

constexpr int kSure = 2;

int timingSigns(StringRef caption) {
  const auto isLetter = [](char character) {
    return llvm::isAlpha(character) || character == '\'' || !llvm::isASCII(character);
  };
  int signs = 0;
  while (!(caption = caption.drop_until(isLetter)).empty()) {
    std::size_t length = 1;
    while (length < caption.size() && isLetter(caption[length]) &&
           !(llvm::isUpper(caption[length]) && llvm::isLower(caption[length - 1])))
      ++length;
    // `US` and `S` are no units.
    const std::string word =
        " " + (length > 2 ? caption.take_front(length).lower() : caption.take_front(length).str()) + " ";
    signs += kSureSigns.contains(word) ? kSure : static_cast<int>(kWeakSigns.contains(word));
    caption = caption.drop_front(length);
  }
  return signs;
}

/// The unit at the start of the text after a value. `a=1 time=2` has none.
StringRef unitIn(StringRef after, bool endsLine) {
  const StringRef unit =
      after.ltrim(' ').take_until([](char next) { return StringRef(" \t,;|").contains(next); });
  const bool leadsToNextValue = !endsLine && unit.end() >= after.rtrim(" \t:=").end();
  return leadsToNextValue ? "" : unit;
}

/// Each value's title, if the line is a row under `header`.
std::vector<std::string> titlesOf(const TextLine& line, const TextLine& header) {
  std::vector<std::string> found;
  for (const char separator : {'\t', ';', ',', '|', kBlanks}) {
    std::vector<std::string_view> cells;
    const std::vector<std::string> titles = splitNames(header.words, separator);
    if (!splitCells(line.words, separator, cells) || cells.size() < 2 || cells.size() != titles.size())
      continue;
    for (const auto& [cell, title] : llvm::zip(cells, titles))
      found.insert(found.end(), llvm::count(cell, kValueMark), title);
    break;
  }
  return found;
}

/// Each value's title, label and unit.
std::vector<std::string> captionsOf(const TextLine& line, const TextLine* header) {
  llvm::SmallVector<StringRef> parts;
  StringRef(line.words).split(parts, kValueMark);
  std::vector<std::string> captions =
      header != nullptr ? titlesOf(line, *header) : std::vector<std::string>();
  captions.resize(parts.size() - 1);
  for (std::size_t i = 0; i < captions.size(); ++i) {
    const StringRef unit = unitIn(parts[i + 1], i + 1 == captions.size());
    captions[i] += (" " + parts[i] + " " + unit).str();
    if (!unit.empty()) parts[i + 1] = parts[i + 1].drop_front(unit.end() - parts[i + 1].begin());
  }
  return captions;
}

std::vector<Field> fieldsOf(const ProgramOutput& output) {
  std::vector<Field> fields;
  llvm::StringMap<std::size_t> firstFields;
  const TextLine* header = nullptr;
  for (const TextLine& line : output.lines) {
    const std::size_t count = StringRef(line.words).count(kValueMark);
    if (count == 0 && llvm::any_of(line.words, llvm::isAlpha)) header = &line;
    if (count == 0 || count > kMaxFieldsInLine) continue;
    const auto [first, isNew] = firstFields.try_emplace(line.words, fields.size());
    if (isNew)
      for (std::string& caption : captionsOf(line, header)) fields.push_back({&line, std::move(caption)});
    for (std::size_t i = 0; i < count; ++i) fields[first->second + i].indices.push_back(line.firstValue + i);
  }
  return fields;
}

bool isWhole(double value) { return value == std::trunc(value); }
bool isSame(double one, double other) { return one == other || (std::isnan(one) && std::isnan(other)); }

/// With so few digits, two timings can agree by chance.
bool isCoarse(double value) {
  if (value == 0 || !std::isfinite(value)) return true;
  const double scaled = value * std::pow(10, 3 - std::floor(std::log10(std::abs(value))));
  return std::abs(scaled - std::round(scaled)) < 1e-6;
}

class Finder {
public:
  Finder(const ProgramOutput& first, const ProgramOutput& second)
      : first(first), second(second), fields(fieldsOf(first)) {
    for (const auto& [one, other] : llvm::zip(first.values, second.values))
      if (!isWhole(one)) ++(isSame(one, other) ? steadyFractions : varyingFractions);
  }

  Incidentals find() {
    found.leftOut.resize(first.values.size());
    Lines timings;
    Lines others;
    Lines noisy;
    Lines steady;
    for (const Field& field : fields) {
      const bool isTimed = isTiming(field);
      const bool isOut = isTimed || isStray(field);
      if (isOut) (isTimed ? timings : others).insert(field.line);
      if (!isOut && any(field, [&](std::size_t i) { return !isSame(first.values[i], second.values[i]); }))
        noisy.insert(field.line);
      else if (!isOut && timingSigns(field.caption) >= kSure)
        steady.insert(field.line);
      for (const std::size_t index : field.indices) found.leftOut[index] = isOut;
    }
    note("holds timings or the like, which are not compared", timings);
    note("holds numbers that vary from run to run while the rest do not, and those are not compared", others);
    note("holds numbers that vary from run to run, which count as noise", noisy);
    note("holds numbers that are named like timings but never varied, and those are compared", steady);
    note("holds text that varies from run to run, and only its numbers are compared",
         linesWithVaryingWords());
    findLabels();
    return std::move(found);
  }

  [[nodiscard]] std::vector<std::size_t> possibleTimings() const {
    constexpr std::size_t kLongestField = 8;
    std::vector<std::size_t> indices;
    for (const Field& field : fields)
      if (field.indices.size() <= kLongestField && timingSigns(field.caption) > 0 && !isTiming(field))
        llvm::append_range(indices, field.indices);
    return indices;
  }

private:
  /// In the order of the text.
  using Lines = std::set<const TextLine*>;

  template <class Test> static bool any(const Field& field, Test test) {
    return llvm::any_of(field.indices, test);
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

  [[nodiscard]] bool isTiming(const Field& field) const {
    constexpr std::size_t kMostAgreeingByChance = 2;
    const int signs = timingSigns(field.caption);
    if (signs > 0 && varies(field)) return true;
    return signs >= kSure && field.indices.size() <= kMostAgreeingByChance &&
           !any(field, [&](std::size_t i) { return !isCoarse(first.values[i]); });
  }

  /// A lone number that varies, in a long result that does not.
  [[nodiscard]] bool isStray(const Field& field) const {
    constexpr std::size_t kSteadyForEach = 50;
    return field.indices.size() == 1 && varies(field) &&
           steadyFractions >= kSteadyForEach * std::max<std::size_t>(varyingFractions, 1);
  }

  [[nodiscard]] Lines linesWithVaryingWords() const {
    Lines lines;
    for (const auto& [one, other] : llvm::zip(first.lines, second.lines))
      if (one.words != other.words) lines.insert(&one);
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
    Lines lines;
    std::vector<bool> labels(first.values.size());
    for (const Field& field : fields) {
      if (found.leftOut[field.indices.front()] ||
          any(field, [&](std::size_t i) { return !isWhole(first.values[i]); }))
        continue;
      if (!any(field, [&](std::size_t i) { return first.values[i] != 0; }) ||
          !(hasFractions || countsRows(field)))
        continue;
      lines.insert(field.line);
      for (const std::size_t index : field.indices) labels[index] = true;
    }
    if (!lines.empty()) found.labels = std::move(labels);
    note(
        "holds whole numbers that may be counts or row numbers, so its error is the larger of those with and "
        "without them",
        lines);
  }

  void note(StringRef what, const Lines& lines) {
    constexpr std::size_t kMaxListed = 3;
    if (lines.empty()) return;
    std::vector<std::string> listed;
    for (const TextLine* line : lines)
      if (listed.size() < kMaxListed) listed.push_back(describeLine(*line));
    if (lines.size() > kMaxListed) listed.push_back(text("and {0} more", lines.size() - kMaxListed));
    found.notes.push_back(text("{0} {1}: {2}", first.name, what, llvm::join(listed, ", ")));
  }

  const ProgramOutput& first;
  const ProgramOutput& second;
  std::vector<Field> fields;
  std::size_t steadyFractions = 0;
  std::size_t varyingFractions = 0;
  Incidentals found;
};

} // namespace

Incidentals findIncidentals(const ProgramOutput& first, const ProgramOutput& second) {
  if (!first.lines.empty()) return Finder(first, second).find();
  Incidentals found;
  if (!first.hasAlpha) return found;
  const std::size_t channels = first.shape.back();
  found.labels.resize(first.values.size());
  for (std::size_t i = channels - 1; i < found.labels.size(); i += channels) found.labels[i] = true;
  return found;
}

std::vector<std::size_t> possibleTimings(const ProgramOutput& first, const ProgramOutput& second) {
  if (first.lines.empty()) return {};
  return Finder(first, second).possibleTimings();
}

std::string describeLine(const TextLine& line) {
  std::string words = line.words;
  std::ranges::replace(words, kValueMark, '#');
  return text("line {0} ({1})", line.number, quotedExcerpt(words));
}

} // namespace approxcc
