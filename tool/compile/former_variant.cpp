#include "compile/former_variant.h"

#include "compile/contradiction.h"
#include "compile/increments.h"
#include "ir/scalar.h"
#include "samples/cpu/points.h"
#include "samples/measured_samples.h"
#include "support/hash.h"
#include "technique/model_technique.h"
#include "technique/recheck.h"

namespace approxcc {
namespace {

constexpr std::size_t kCallsPerConstant = 8;
constexpr std::size_t kLogarithmicCalls = 16384;
constexpr std::size_t kMostSpecialCalls = 65536;
constexpr std::chrono::seconds kPatience(5);

/// Calls that even samples miss: at the region's constants, and spread in the logarithm of positive ranges.
Table specialInputs(Region box) {
  const Table some = interiorPoints(box, kCallsPerConstant, 1);
  std::vector<double> values = {0};
  for (const double constant : box.hazards.constants)
    llvm::append_range(values, std::array{constant, -constant});
  for (Input& input : box.inputs) input.range->logarithmic = input.range->low > 0;
  Table inputs = interiorPoints(box, kLogarithmicCalls, 1);
  for (const auto& [index, input] : llvm::enumerate(box.inputs))
    for (const double value : values)
      for (std::size_t i = 0; i < some.rowCount() && inputs.rowCount() < kMostSpecialCalls; ++i) {
        std::vector<double> row(some.row(i).begin(), some.row(i).end());
        row[index] = roundToType(value, input.type);
        if (row[index] >= input.range->low && row[index] <= input.range->high) inputs.append(row);
      }
  return inputs;
}

/// All of the model's box, since such a model's guard admits no less.
Samples samplesOfBox(const Region& region, const Model& model) {
  Region box = region;
  for (const auto& [input, domain] : llvm::zip_equal(box.inputs, model.domain))
    input.range = Range{domain.low, domain.high, input.range && input.range->logarithmic};
  const TemporaryDirectory directory;
  const Sampler sampler(box, region.origin.hostCompiler, directory.path());
  const Table inputs = specialInputs(box), outputs = sampler.evaluate(inputs);
  const Samples even = sampler.sample(1, kPatience);
  Samples all{.table = Table(sampleColumns(region)), .boundaryRows = inputs.rowCount() + even.boundaryRows};
  for (std::size_t i = 0; i < inputs.rowCount(); ++i) {
    std::vector<double> row(inputs.row(i).begin(), inputs.row(i).end());
    llvm::append_range(row, outputs.row(i));
    all.table.append(row);
  }
  for (std::size_t i = 0; i < even.table.rowCount(); ++i) all.table.append(even.table.row(i));
  return all;
}

/// The program's own calls come first, and give the floors.
std::vector<Samples> evidence(const SampleCache& cache, const Model& model) {
  std::vector<Samples> all;
  if (const std::optional<Path> file = cache.measuredFile())
    all.push_back(*file == cache.profileFile() ? cache.readProfile() : readSamples(*file));
  if (!cache.region.hostSource.empty()) all.push_back(samplesOfBox(cache.region, model));
  return all;
}

/// Adds the figures of `each` to the model's errors. They are unbounded if nothing shows what they are.
void measureEach(const SampleCache& cache, Model& model) {
  const Region& region = cache.region;
  const std::vector<Samples> all = evidence(cache, model);
  for (const Samples& samples : all) {
    const auto typical =
        compare(region, model, samples.table, samples.boundaryRows, samples.table.rowCount());
    const auto placed = compare(region, model, samples.table, 0, samples.boundaryRows);
    for (const auto& [error, usual, rare] : llvm::zip_equal(model.errors, typical, placed)) {
      Measure measure = usual.measure;
      Tail tail = measureTail(measure, usual.exact, usual.given);
      measure.floor = tail.floor;
      const Tail known = error.tail.value_or(Tail());
      tail.p999 = std::max(tail.p999, known.p999);
      tail.worst = std::max({tail.worst, known.worst, measureTail(measure, rare.exact, rare.given).worst});
      error.tail = tail;
      error.step = measure.step;
    }
  }
  // Under `each`, such an output is held to its change.
  const bool hidesChange = !all.empty() && checkIncrements(region, all.front().table, model);
  for (OutputError& error : model.errors) {
    if (const auto largest = error.metrics.find(Metric::MaxRel);
        !error.tail && largest != error.metrics.end())
      error.tail = {largest->second, largest->second, region.floor.value_or(0)};
    error.metrics[Metric::Each] = error.tail && !hidesChange ? error.tail->figure() : HUGE_VAL;
  }
}

/// That takes seconds, so the cache keeps the result.
SharedModel withEach(const Region& region, const StoreEntry& entry, const Model& former) {
  const SampleCache cache = entry.samplesOf(region);
  const auto printed = [](const Model& model) {
    return printJson([&](json::OStream& stream) { model.write(stream); });
  };
  const Path kept =
      cache.file(shortHash(region.fingerprint + profileDigest(cache) + printed(former)), ".each.json");
  const auto& technique = static_cast<const ModelTechnique&>(former.technique());
  if (const auto parsed = llvm::expectedToStdOptional(json::parse(isRegularFile(kept) ? readFile(kept) : "")))
    return technique.readModel(*parsed);
  const std::shared_ptr<Model> model = former.clone();
  measureEach(cache, *model);
  try {
    entry.createCache();
    writeFile(kept, printed(*model));
  } catch (const Error&) {
    // The store may be read-only.
    return model;
  }
  return model;
}

} // namespace

std::optional<Variant> adoptedFormerVariant(const Region& region, const StoreEntry& entry, Variant former) {
  if (region.hasMetricClause) return former;
  Setting setting = former.tuned ? former.tuned->setting : Setting();
  for (const SharedFit& fit : former.fits)
    if (!former.tuned && setting.isExact()) setting.approximation = fit->choice(region);
  if (setting.isExact()) {
    // What is left is a reason to stay exact, or a measurement that no choice follows from.
    const bool hasChoice =
        llvm::any_of(former.fits, [&](const SharedFit& fit) { return fit->choice(region) != nullptr; });
    if (hasChoice) former.fits.clear();
    return region.kind == RegionKind::Call || former.tuned || former.isUnlaunched ? std::optional(former)
                                                                                  : std::nullopt;
  }
  if (const Model* model = setting.model()) {
    SharedModel measured;
    try {
      measured = withEach(region, entry, *model);
    } catch (const Error&) {
      // Nothing shows that it meets `each`.
      return std::nullopt;
    }
    setting.approximation = measured;
    former.fits = {static_cast<const ModelTechnique&>(measured->technique())
                       .asFit({.outcome = Outcome::Approximated, .choice = 0, .candidates = {measured}})};
    if (former.tuned) former.tuned->setting = setting;
  }
  return setting.approximation->largestError(region) <= region.budget ? std::optional(former) : std::nullopt;
}

} // namespace approxcc
