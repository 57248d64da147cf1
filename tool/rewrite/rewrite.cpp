#include "rewrite/rewrite.h"

#include "rewrite/call_site.h"
#include "rewrite/control_code.h"
#include "rewrite/deferred_code.h"
#include "rewrite/matrix_code.h"
#include "rewrite/model_code.h"
#include "rewrite/recorder_code.h"
#include "rewrite/symbol.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace approxcc {
namespace {

std::string definitionOf(const Served& served) {
  if (!served.candidate) return recorderCode(*served.region, served.symbol);
  return (served.isControlled ? controlledModelCode : modelCode)(*served.region, *served.candidate,
                                                                 served.symbol);
}

llvm::json::Array named(const auto& names) {
  llvm::json::Array result;
  for (const std::string& name : names) result.push_back(llvm::json::Object{{"name", name}});
  return result;
}

/// Nothing if the kernel's launches stay as they are.
std::optional<KernelEdits> kernelEditsOf(const TranslationUnit& unit, const Kernel& kernel,
                                         const std::vector<Plan>& plans, const Sites& sites) {
  if (kernel.obstacle) return std::nullopt;
  if (std::optional<KernelEdits> tiled = matrixKernel(unit, kernel, plans)) return tiled;
  return deferredKernel(unit, kernel, plans, sites);
}

} // namespace

Edits rewrite(const TranslationUnit& unit, const std::vector<Plan>& plans) {
  Sites byPragma;
  std::set<std::string> symbols;
  std::set<std::string> declarations;
  std::string definitions;
  bool hasNetwork = false;
  bool hasRecorder = false;
  bool hasControl = false;
  bool hasTemplate = false;
  bool hasMatrix = false;
  bool hasMeasuredMatrix = false;
  for (const auto& [region, plan] : llvm::zip_equal(unit.regions, plans)) {
    if (std::holds_alternative<KeepExact>(plan)) continue;
    if (region.kind == RegionKind::Matrix) {
      hasMatrix = true;
      hasMeasuredMatrix |= std::holds_alternative<RecordCalls>(plan);
      continue;
    }
    const auto* network = std::get_if<NetworkPlan>(&plan);
    const Served served{.region = &region,
                        .symbol = symbolOf(region),
                        .candidate = network ? &network->candidate : nullptr,
                        .isControlled = network && network->isControlled};
    hasControl |= served.isControlled;
    if (symbols.insert(served.symbol).second) definitions += "\n" + definitionOf(served);
    (served.candidate ? hasNetwork : hasRecorder) = true;
    hasTemplate |= !region.site.instantiationTest.empty();
    declarations.insert(region.site.declarations.begin(), region.site.declarations.end());
    byPragma[region.site.pragma].push_back(served);
  }

  Edits edits{.pragmaCount = unit.pragmas.size()};
  if (byPragma.empty() && !hasMatrix) return edits;
  for (const auto& [pragma, instantiations] : byPragma)
    llvm::append_range(edits.insertions, instantiations.front().candidate ? approximatingSite(instantiations)
                                                                          : recordingSite(instantiations));
  for (const Kernel& kernel : unit.kernels)
    if (std::optional<KernelEdits> added = kernelEditsOf(unit, kernel, plans, byPragma))
      edits.kernels.push_back(*std::move(added));

  llvm::json::Object values{{"hiddenMacros", named(unit.commandLineMacros)},
                            {"halfMacros", named(unit.halfMacros)},
                            {"declarations", named(declarations)},
                            {"hasNetwork", hasNetwork},
                            {"hasRecorder", hasRecorder},
                            {"hasControl", hasControl},
                            {"hasTemplate", hasTemplate},
                            {"hasMatrix", hasMatrix},
                            {"matrixHeader", hasMeasuredMatrix ? "matrix_measure.h" : "matrix.h"},
                            {"hasLauncher", !edits.kernels.empty()},
                            {"hasDeferral", hasNetwork && !edits.kernels.empty()},
                            {"definitions", definitions},
                            {"isDevice", true}};
  edits.prelude = renderTemplate("prelude", values);
  values["isDevice"] = false;
  if (!edits.kernels.empty()) edits.hostPrelude = renderTemplate("prelude", values);
  return edits;
}

} // namespace approxcc
