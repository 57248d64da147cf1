// The input is a region's file in the store, a tuning record or a statistics file.
// Each candidate that a region's file holds is turned into code, and run.
#include "expect.h"
#include "rewrite/model_code.h"
#include "samples/gpu/statistics.h"
#include "store/region_file.h"
#include "support/error.h"
#include "technique/network/candidate.h"
#include "tune/search/summary.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <random>

namespace approxcc {
namespace {

/// The file's size chooses the types.
Region regionFor(const Candidate& candidate, std::size_t size) {
  constexpr std::size_t kTypes = static_cast<std::size_t>(ScalarType::Double) + 1;
  Region region;
  for (const InputDomain& domain : candidate.domain)
    region.inputs.push_back({{domain.input, static_cast<ScalarType>(size % kTypes)}});
  for (const Readout& output : candidate.outputs)
    region.outputs.push_back({{output.name, static_cast<ScalarType>(size / kTypes % kTypes)}});
  return region;
}

bool fits(const Candidate& candidate, const Region& region) {
  try {
    candidate.check(region);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string withoutComments(const std::string& code) {
  std::string rest;
  for (const llvm::StringRef line : llvm::split(code, '\n')) {
    expect(!line.rtrim().ends_with("\\"), "no comment goes on in the next line");
    rest += line.split("//").first;
  }
  return rest;
}

void checkCode(const std::string& code) {
  expect(llvm::all_of(code, [](char c) { return c == '\n' || llvm::isPrint(c); }), "code is printable");
  const std::string statements = withoutComments(code);
  // The seeds' names hold an `@`.
  expect(statements.find('@') == std::string::npos, "the file's text stays in comments");
  for (const char* word : {"inf.0", "nan.0"})
    expect(statements.find(word) == std::string::npos, "literals are finite");
}

void run(const Region& region, const Candidate& candidate) {
  const Emulator evaluator = candidate.emulator(region);
  for (const double share : {0.0, 0.3, 1.0}) {
    std::vector<double> inputs;
    inputs.reserve(candidate.domain.size());
    for (const InputDomain& domain : candidate.domain)
      inputs.push_back(std::lerp(domain.low, domain.high, share));
    for (const double output : evaluator(inputs).value_or(std::vector<double>()))
      expect(std::isfinite(output), "a network's outputs are finite");
  }
}

template <class Contents, class... Defaults>
std::optional<Contents> parsed(Contents (*parse)(const std::string&, const Defaults&...),
                               const std::string& json) {
  try {
    return parse(json, Defaults()...);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void useCandidate(const SharedApproximation& approximation, std::size_t fileSize) {
  if (!Setting{approximation}.model()) return;
  const auto& candidate = dynamic_cast<const Candidate&>(*approximation);
  const Region region = regionFor(candidate, fileSize);
  if (!fits(candidate, region)) return;
  checkCode(modelCode(region, candidate, "model"));
  run(region, candidate);
}

void useFile(const std::string& contents) {
  if (const auto record = parsed(tuning::parseRecord, contents))
    expect(!tuning::summarise(*record).empty() &&
               tuning::parseRecord(tuning::printRecord(*record)).trials.size() == record->trials.size(),
           "a record is saved whole");
  if (const auto regions = parsed(parseStatistics, contents))
    expect(parseStatistics(printStatistics(*regions)).size() == regions->size(),
           "statistics are saved whole");
  const std::optional<RegionFile> file = parsed(parseRegionFile, contents);
  if (!file) return;
  const std::string printed = printRegionFile(*file);
  expect(printRegionFile(parseRegionFile(printed)) == printed, "saving a file again changes nothing");
  for (const Variant& variant : llvm::make_second_range(file->variants)) {
    for (const SharedFit& fit : variant.fits)
      for (const SharedApproximation& each : fit->approximations({})) useCandidate(each, contents.size());
    if (variant.tuned) useCandidate(variant.tuned->setting.approximation, contents.size());
  }
}

/// Most changes to bytes break the JSON. Putting an awkward number in the place of another does not.
std::string withAnotherNumber(std::string json, std::minstd_rand& random) {
  static constexpr auto kSizes = std::to_array<const char*>(
      {"0", "1", "2", "0.5", "65", "65504", "65520", "6e-8", "1e-39", "1e-46", "1e-310", "3.4028235e38",
       "1e39", "1.7976931348623157e308", "1e999", "9223372036854775807", "18446744073709551615"});
  const auto start = json.find_first_of("-0123456789", random() % (json.size() + 1));
  if (start == std::string::npos) return json;
  const auto begin = json.find_last_not_of("-+.0123456789e", start) + 1;
  const auto end = json.find_first_not_of("-+.0123456789e", start);
  const std::string sign = random() % 3 == 0 ? "-" : "";
  return json.replace(begin, end - begin, sign + kSizes[random() % kSizes.size()]);
}

} // namespace
} // namespace approxcc

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  approxcc::useFile({data, data + size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, maxSize);
  const std::string json = approxcc::withAnotherNumber({data, data + size}, random).substr(0, maxSize);
  std::ranges::copy(json, data);
  return json.size();
}
