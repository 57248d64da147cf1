#include "rewrite/deferred_code.h"

#include "ir/deferral.h"
#include "rewrite/algorithm_code.h"
#include "rewrite/deferred.h"
#include "rewrite/launcher.h"
#include "support/error.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <deque>

namespace approxcc {
namespace {

/// A region's inputs and conditions may name the thread's indices.
std::string withItemsIndices(std::string code) {
  for (const std::string_view name : {"threadIdx", "blockIdx", "blockDim", "gridDim"})
    for (std::size_t at = code.find(name); at != std::string::npos; at = code.find(name, at + name.size())) {
      const bool isQualified = llvm::StringRef(code).take_front(at).ends_with("::");
      const std::size_t begin = isQualified ? at - 2 : at;
      const char before = begin == 0 ? ' ' : code[begin - 1];
      if (isWordCharacter(before) || before == '.' || isWordCharacter(code[at + name.size()])) continue;
      const std::string item = text("{0}.", kItemCode);
      code.replace(begin, at - begin, item);
      at = begin + item.size();
    }
  return code;
}

class DeferredKernel {
public:
  DeferredKernel(const TranslationUnit& unit, const Kernel& kernel, const std::vector<Setting>& settings,
                 bool isControlled)
      : kernel(kernel), deferral(*kernel.deferral) {
    // Control repeats such a statement's code as the user wrote it, where it would not get the item.
    for (const std::size_t region : kernel.regions)
      if (isControlled && settings[region].model() && !unit.regions[region].site.returningCode.empty())
        return;
    for (const auto& [region, calls] : deferral.calls) {
      // A replay would count again the calls that came before the one that ended its item.
      if (!isDeferred(unit, unit.regions[region], settings[region]) ||
          (isControlled && callsOfItem(unit, kernel) > 1))
        continue;
      const Model& model = *settings[region].model();
      const double ownSaving = estimatedSaving(unit, kernel, region, model);
      // If the estimate favours no kernel, the tuner has overruled it, and all are deferred.
      if (ownSaving <= 0 && favoursDeferring(unit, unit.regions[region], model)) continue;
      deferred.push_back(&unit.regions[region]);
      saving = std::max(saving, ownSaving);
      // Control and a share of warps go by a thread's index, and a library fills its warps in its own way.
      isSameInPlace = callsOfItem(unit, kernel) <= 1 && !isControlled && model.exactWarps == 0 &&
                      (!kernel.isFunctor || model.surchargeInPartialWarp(unit.regions[region]) == 0);
    }
  }

  [[nodiscard]] bool defersCalls() const { return !deferred.empty(); }

  [[nodiscard]] KernelEdits edits(const Sites& sites) const {
    KernelEdits edits =
        kernel.isFunctor ? algorithmEdits(kernel, limits()) : extendKernel(kernel, passes(), attempt());
    std::vector<Addition> copies;
    copies.reserve(deferral.copies.size());
    for (const CopiedFunction& copy : deferral.copies)
      copies.push_back({copy.after, deviceOnly(filled(copy, sites))});
    edits.additions.insert(edits.additions.begin(), copies.begin(), copies.end());
    return edits;
  }

private:
  [[nodiscard]] std::string siteCode(const RegionSlot& slot, std::vector<Served> instantiations) const {
    // A copy is never evaluated while compiling, and the host has none whose captures it must match.
    std::deque<Region> plain;
    for (Served& served : instantiations) {
      served.isDeferred = llvm::is_contained(deferred, served.region);
      Region& region = plain.emplace_back(*served.region);
      region.site.isConstexpr = false;
      region.site.capturingCode.clear();
      served.region = &region;
    }
    std::string code;
    for (const Insertion& insertion : approximatingSite(instantiations))
      if (insertion.anchor == slot.anchor) code += withItemsIndices(insertion.code);
    return code;
  }

  [[nodiscard]] std::string filled(const CopiedFunction& copy, const Sites& sites) const {
    std::string code = copy.code;
    for (const RegionSlot& slot : llvm::reverse(copy.slots)) {
      const auto site = sites.find(slot.pragma);
      if (site == sites.end() || !site->second.front().model) continue;
      const std::size_t next = code.find_first_not_of(" \n", slot.offset);
      const llvm::StringRef line = llvm::StringRef(code).substr(code.rfind('\n', next) + 1);
      const std::string lineStart = "\n" + line.take_while(llvm::isSpace).str();
      std::string lines;
      const std::string generated = siteCode(slot, site->second);
      for (const llvm::StringRef one : llvm::split(llvm::StringRef(generated).rtrim('\n'), '\n'))
        lines += lineStart + one.str();
      if (!generated.empty()) code.insert(slot.offset, lines + (code[slot.offset] == '\n' ? "" : " "));
    }
    return code;
  }

  [[nodiscard]] llvm::json::Object names() const {
    const std::string& head = kernel.declarations.back().templateHead;
    return llvm::json::Object{{"name", kernel.name},
                              {"symbol", kernel.symbol},
                              {"scope", kernel.scope},
                              {"entry", deferral.entry},
                              {"head", head.empty() ? "" : head + "\n"},
                              {"templateArguments", kernel.templateArguments},
                              {"parameters", afterComma(parameterList(kernel))},
                              {"arguments", afterComma(argumentList(kernel))}};
  }

  [[nodiscard]] std::string passes() const {
    llvm::json::Object values = names();
    values["bounds"] =
        kernel.launchBounds.empty() ? "" : text("__launch_bounds__({0}) ", kernel.launchBounds);
    return renderTemplate("deferred_kernels", std::move(values));
  }

  [[nodiscard]] std::string attempt() const {
    std::string checks;
    for (const LaunchCheck& check : deferral.checks)
      checks += check.instantiationTest.empty()
                    ? check.code
                    : text("if ({0}) {{\n{1}}\n", check.instantiationTest, check.code);
    llvm::json::Object values = names();
    values["checks"] = checks;
    values["limits"] = limits();
    return renderTemplate("deferred_launch", std::move(values));
  }

  /// The last three arguments of the runtime's `Items`.
  [[nodiscard]] std::string limits() const {
    const double fewest = fewestDeferredItems(gpuFor(*deferred.front()), saving);
    // A power of two, so that architectures whose estimates differ a little still agree on the launcher.
    return text("{0}, ::approxcc::deferred::InGraphs::{1}, ::approxcc::deferred::IfCrowded::{2}",
                llvm::bit_ceil(static_cast<unsigned>(fewest)),
                deferral.usesAtomics || kernel.mayBeEditedInGraph ? "Original" : "Deferred",
                isSameInPlace ? "Original" : "Deferred");
  }

  const Kernel& kernel;
  const Deferral& deferral;
  std::vector<const Region*> deferred;
  double saving = 0;
  /// Whether each call gets the same answer from the original kernel.
  bool isSameInPlace = false;
};

} // namespace

std::optional<KernelEdits> deferredKernel(const TranslationUnit& unit, const Kernel& kernel,
                                          const std::vector<Setting>& settings, const Sites& sites) {
  if (sites.empty()) return std::nullopt;
  const DeferredKernel deferred(unit, kernel, settings, sites.begin()->second.front().isControlled);
  return deferred.defersCalls() ? std::optional(deferred.edits(sites)) : std::nullopt;
}

} // namespace approxcc
