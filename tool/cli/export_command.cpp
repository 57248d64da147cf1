#include "cli/commands.h"
#include "program/selection.h"
#include "rewrite/loadable_model.h"
#include "support/error.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {

void runExport(const Inputs& inputs, const ExportArguments& arguments, Reporter& reporter) {
  const std::vector<Source> sources = analyseSources(inputs, reporter);
  const FoundRegion found = oneRegionNamed(distinctRegions(sources), arguments.region);
  const Region& region = *found.region;
  for (const Path& kept : {Path(found.source->file), Path(region.location.file), found.entry().file()})
    if (isSameFile(arguments.output, kept)) fail("-o would overwrite {0}", arguments.output);

  if (region.kind == RegionKind::Matrix)
    fail("'{0}' is a matrix region, which has no model to export", displayName(region));

  const Standing status = found.forcedStanding();
  if (!status.setting.model())
    fail("'{0}' has no model to export: {1}{2}{3}", displayName(region), status.reason,
         status.remedy.empty() ? "" : "; ", status.remedy);
  writeFile(arguments.output, control::printModelFile(loadableModel(region, *status.setting.model()).file));
  llvm::outs() << text("{0}: {1}\n", displayName(region), describe(status.setting, region));
}

} // namespace approxcc
