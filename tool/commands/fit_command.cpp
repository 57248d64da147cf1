#include "commands/commands.h"

#include "commands/selection.h"
#include "pipeline/fitting.h"
#include "pipeline/gain.h"
#include "pipeline/status.h"
#include "support/error.h"

#include <llvm/Support/raw_ostream.h>

#include <map>
#include <set>

namespace approxcc {
namespace {

std::vector<FoundRegion> selectRegions(const std::vector<FoundRegion>& all, const FitArguments& arguments) {
  if (!arguments.samples.empty()) return {oneRegionNamed(all, arguments.region)};
  if (!arguments.region.empty() || all.empty()) return regionsNamed(all, arguments.region);
  return all;
}

class FitCommand {
public:
  FitCommand(const FitArguments& arguments, Reporter& reporter) : arguments(arguments), reporter(reporter) {}

  void run(const FoundRegion& found) { show(*found.region, fit(found)); }

private:
  Status fit(const FoundRegion& found) {
    const Region& region = *found.region;
    Options options = found.source->options;
    options.off = false;
    const auto current = [&] { return statusOf(region, found.source->file, options); };

    const bool isHopeless = region.refusal || (!options.force && whyNoGain(region));
    if (isHopeless || (arguments.prune && arguments.samples.empty() && !current().lacksVariant()))
      return current();
    try {
      const FileLock lock = found.entry().lockForFitting();
      fitAndStore(region, options,
                  {.hostCompiler = found.pass->hostCompiler,
                   .userSamples = arguments.samples,
                   .seed = arguments.seed,
                   .scheduler = arguments.scheduler});
    } catch (const Error& error) {
      const Status status = current();
      const bool hasOwnRemedy = status.lacksVariant() && !status.isFittable && arguments.samples.empty();
      return {.reason = error.what(), .remedy = hasOwnRemedy ? status.remedy : ""};
    }
    return current();
  }

  void show(const Region& region, const Status& status) {
    if (status.model) {
      llvm::outs() << text("{0}: {1}\n", displayName(region), describeModel(region, *status.model));
      llvm::outs().flush();
      return;
    }
    Diagnostic diagnostic = explain(region, status);
    const bool wasAskedFor = !arguments.region.empty() || !arguments.samples.empty();
    if (status.lacksVariant() || (status.state == State::Refused && wasAskedFor)) {
      diagnostic.severity = Severity::Error;
      diagnostic.message = text("cannot fit '{0}': {1}", displayName(region), status.reason);
    }
    reporter.report(diagnostic);
  }

  const FitArguments& arguments;
  Reporter& reporter;
};

/// Overloads and instantiations share a file, so what is in use is judged from all regions.
void prune(const std::vector<FoundRegion>& selected, const std::vector<FoundRegion>& all) {
  std::map<Path, std::set<std::string>> used;
  for (const FoundRegion& found : all) used[found.entry().file()].insert(found.region->fingerprint);
  for (const FoundRegion& found : selected) {
    if (found.region->refusal) continue;
    const StoreEntry entry = found.entry();
    if (const std::size_t dropped = entry.prune(used[entry.file()]); dropped != 0)
      llvm::outs() << text("{0}: dropped {1} unused variant{2}\n", found.region->name, dropped,
                           dropped == 1 ? "" : "s");
  }
}

} // namespace

int runFit(const Inputs& inputs, const FitArguments& arguments) {
  Reporter reporter(llvm::errs(), inputs.options().strict);
  const std::vector<Source> sources = analyseSources(inputs, reporter);
  const std::vector<FoundRegion> all = distinctRegions(sources);
  const std::vector<FoundRegion> selected = selectRegions(all, arguments);
  FitCommand command(arguments, reporter);
  for (const FoundRegion& found : selected) command.run(found);
  if (reporter.hasErrors()) return 1;
  if (arguments.prune) prune(selected, all);
  return 0;
}

} // namespace approxcc
