#include "pipeline/control_edits.h"

#include "analysis/analysis.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

bool isRelocatable(const nvcc::Pass& pass) {
  return llvm::is_contained(pass.preprocessorFlags, "-D__CUDACC_RDC__");
}

} // namespace

bool mayReachOtherRegions(const nvcc::Build& build) { return llvm::any_of(build.passes, isRelocatable); }

void ControlEdits::note(const std::string& source, const TranslationUnit& unit,
                        const std::vector<Plan>& plans) {
  llvm::append_range(modelsBySource[source], controlledModels(unit, plans));
}

void ControlEdits::addTo(nvcc::Changes& changes, const nvcc::Build& build) const {
  const std::vector<ControlledModel> none;
  for (const auto& [index, pass] : llvm::enumerate(build.passes)) {
    const auto found = modelsBySource.find(pass.source);
    const std::vector<ControlledModel>& models = found == modelsBySource.end() ? none : found->second;
    if (models.empty() && !(pass.isHost() && isRelocatable(pass))) continue;
    const std::vector<std::string> macros = commandLineMacros({.preprocessorFlags = pass.preprocessorFlags});
    changes.edits[index].prelude.insert(0, controlPrelude(models, pass.isHost(), macros));
  }
}

} // namespace approxcc
