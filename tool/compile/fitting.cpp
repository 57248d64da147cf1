#include "compile/fitting.h"

#include "compile/contradiction.h"
#include "compile/increments.h"
#include "ir/wording.h"
#include "technique/table.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {

std::vector<Diagnostic> fitAndStore(const Region& region, const Options& options, const FitOrder& order) {
  const StoreEntry entry(region, options.store);
  entry.checkWritable();
  SampleSource samples(entry.samplesOf(region), order.sampling);
  Variant variant{
      .signature = region.signature, .forced = options.force, .profile = profileDigest(samples.cache)};
  std::vector<Diagnostic> warnings;
  for (const Technique* technique : techniquesFor(region)) {
    if (!options.force && technique->whyNoGain(region)) continue;
    const Setting chosen{
        variant.fits.emplace_back(technique->fit(region, samples, order.request(options)))->choice(region)};
    if (const auto warning = chosen.model()
                                 ? checkIncrements(region, samples.calls().samples.table, *chosen.model())
                                 : std::nullopt)
      warnings.push_back(*warning);
  }
  if (const auto warning = samples.warning()) warnings.push_back(*warning);
  samples.keepUserSamples();

  // Only the user's own fit takes the place of what was measured.
  const Variant earlier = entry.variant().value_or(Variant());
  if (earlier.tuned && !contradiction(samples.cache, earlier, earlier.tuned->setting))
    variant.tuned = earlier.tuned;
  if (variant.tuned && !order.latestDate) {
    llvm::errs() << text("approxcc: note: this fit replaces the tuned choice of '{0}'; 'approxcc tune "
                         "--select' brings it back\n",
                         displayName(region));
    variant.tuned.reset();
  }
  entry.save(variant, order.latestDate);
  return warnings;
}

} // namespace approxcc
