#include "cli/commands.h"
#include "formats/csv_output.h"
#include "program/selection.h"
#include "samples/sample_cache.h"
#include "samples/user_file.h"
#include "support/error.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {
namespace {

/// Bounds the memory, and starts the sampler seldom.
constexpr std::size_t kBatchRows = 65536;

/// Runs the calls that take the exact path on the CPU, for as long as that works.
class ExactPath {
public:
  ExactPath(const FoundRegion& found, Reporter& reporter) : found(found), reporter(reporter) {}

  std::optional<Table> evaluate(const Table& inputs) {
    if (inputs.rowCount() == 0 || hasFailed) return std::nullopt;
    try {
      if (!sampler) sampler = buildSampler();
      return sampler->evaluate(inputs);
    } catch (const Error& error) {
      hasFailed = true;
      reporter.report({.severity = found.region->hostSource.empty() ? Severity::Remark : Severity::Warning,
                       .location = found.region->location,
                       .message = text("outputs on the exact path are left empty: {0}", error.what())});
      return std::nullopt;
    }
  }

private:
  Sampler buildSampler() {
    const Region& region = *found.region;
    if (region.hostSource.empty()) fail("the region cannot run on the CPU: {0}", region.whyNotOnHost);
    const StoreEntry entry = found.entry();
    try {
      entry.createCache();
    } catch (const Error&) {
      return Sampler(region, region.origin.hostCompiler, scratch.path());
    }
    return found.samples().sampler();
  }

  const FoundRegion& found;
  Reporter& reporter;
  /// Stands in for a read-only cache.
  TemporaryDirectory scratch;
  std::optional<Sampler> sampler;
  bool hasFailed = false;
};

class EvalCommand {
public:
  EvalCommand(const FoundRegion& found, const Model& model, Reporter& reporter)
      : region(*found.region), technique(model.technique().names.name), emulate(model.emulator(region)),
        exactPath(found, reporter), exactInputs(inputColumns(region)) {
    for (const Output& output : region.outputs) pending += csvText(output.name) + ",";
    pending += "path\n";
  }

  void add(Row inputs) {
    batch.push_back(emulate(inputs));
    if (!batch.back()) exactInputs.append(inputs);
    if (batch.size() == kBatchRows) flush();
  }

  void flush() {
    const std::optional<Table> exact = exactPath.evaluate(exactInputs);
    const std::vector<double> unknown(region.outputs.size(), kUnwritten);
    std::size_t exactRow = 0;
    for (const auto& outputs : batch) {
      if (outputs)
        appendRow(*outputs, technique);
      else
        appendRow(exact ? exact->row(exactRow++) : Row(unknown), "exact");
    }
    llvm::outs() << pending;
    pending.clear();
    batch.clear();
    exactInputs = Table(exactInputs.columns());
  }

private:
  void appendRow(Row outputs, std::string_view path) {
    for (std::size_t i = 0; i < outputs.size(); ++i)
      pending += csvNumber(outputs[i], region.outputs[i].type) + ",";
    pending.append(path).append("\n");
  }

  const Region& region;
  std::string_view technique;
  Emulator emulate;
  ExactPath exactPath;
  /// The model's outputs, or nothing for a call that is in `exactInputs`.
  std::vector<std::optional<std::vector<double>>> batch;
  Table exactInputs;
  std::string pending;
};

/// A stored model can be evaluated whether or not a build would gain by it.
Setting storedSetting(const FoundRegion& found) {
  const Region& region = *found.region;
  if (region.kind == RegionKind::Matrix)
    fail("'{0}' is a matrix region, which has no model to evaluate; 'approxcc regions' shows its errors",
         displayName(region));
  const Standing forced = found.forcedStanding();
  if (forced.setting.model()) return forced.setting;
  const Standing status = forced.state == State::Unfitted ? found.standing() : forced;
  fail("'{0}' is {1}: {2}{3}{4}", displayName(region), nameOf(status.state), status.reason,
       status.remedy.empty() ? "" : "; ", status.remedy);
}

} // namespace

void runEval(const Inputs& inputs, const EvalArguments& arguments, Reporter& reporter) {
  const std::vector<Source> sources = analyseSources(inputs, reporter);
  const FoundRegion found = oneRegionNamed(distinctRegions(sources), arguments.region);
  EvalCommand command(found, *storedSetting(found).model(), reporter);
  readUserInputs(arguments.input, *found.region, [&](Row row) { command.add(row); });
  command.flush();
}

} // namespace approxcc
