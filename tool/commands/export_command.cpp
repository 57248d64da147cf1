#include "commands/export_command.h"

#include "commands/selection.h"
#include "pipeline/status.h"
#include "rewrite/control_code.h"
#include "support/error.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {

int runExport(const Inputs& inputs, const ExportArguments& arguments) {
  Reporter reporter(llvm::errs(), inputs.options().strict);
  const std::vector<Source> sources = analyseSources(inputs, reporter);
  const FoundRegion found = oneRegionNamed(distinctRegions(sources), arguments.region);
  const Region& region = *found.region;
  for (const Path& kept : {Path(found.source->file), Path(region.location.file), found.entry().file()})
    if (isSameFile(arguments.output, kept)) fail("-o would overwrite {0}", arguments.output);

  if (region.kind == RegionKind::Matrix)
    fail("'{0}' is a matrix region, which has no network to export", displayName(region));

  // Whether a build would gain by it makes no difference.
  const Status status =
      statusOf(region, found.source->file, {.force = true, .store = found.source->options.store});
  if (!status.model)
    fail("'{0}' has no model to export: {1}{2}{3}", displayName(region), status.reason,
         status.remedy.empty() ? "" : "; ", status.remedy);
  writeFile(arguments.output, modelFileText(region, *status.model));
  llvm::outs() << text("{0}: {1}\n", displayName(region), describeModel(region, *status.model));
  return reporter.hasErrors() ? 1 : 0;
}

} // namespace approxcc
