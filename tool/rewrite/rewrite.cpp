#include "rewrite/rewrite.h"

#include "rewrite/call_site.h"
#include "rewrite/model_code.h"
#include "rewrite/recorder_code.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace approxcc {
namespace {

std::string symbolOf(const Region& region) {
  std::string name = region.name;
  std::erase_if(name, [](char c) { return !llvm::isAlnum(c) && c != '_'; });
  return "approxcc_" + name + "_" + region.fingerprint;
}

llvm::json::Array named(const auto& names) {
  llvm::json::Array result;
  for (const std::string& name : names) result.push_back(llvm::json::Object{{"name", name}});
  return result;
}

} // namespace

Edits rewrite(const TranslationUnit& unit, const std::vector<Plan>& plans) {
  std::map<std::size_t, std::vector<Served>> byPragma;
  std::set<std::string> symbols;
  std::set<std::string> declarations;
  std::string definitions;
  bool hasNetwork = false;
  bool hasRecorder = false;
  bool hasTemplate = false;
  for (const auto& [region, plan] : llvm::zip_equal(unit.regions, plans)) {
    if (std::holds_alternative<KeepExact>(plan)) continue;
    const Served served{&region, symbolOf(region), std::get_if<Candidate>(&plan)};
    if (symbols.insert(served.symbol).second)
      definitions += "\n" + (served.candidate ? modelCode(region, *served.candidate, served.symbol)
                                              : recorderCode(region, served.symbol));
    (served.candidate ? hasNetwork : hasRecorder) = true;
    hasTemplate |= !region.site.instantiationTest.empty();
    declarations.insert(region.site.declarations.begin(), region.site.declarations.end());
    byPragma[region.site.pragma].push_back(served);
  }

  Edits edits{.pragmaCount = unit.pragmas.size()};
  if (byPragma.empty()) return edits;
  for (const auto& [pragma, instantiations] : byPragma)
    llvm::append_range(edits.insertions, instantiations.front().candidate ? approximatingSite(instantiations)
                                                                          : recordingSite(instantiations));
  edits.prelude =
      renderTemplate("prelude", llvm::json::Object{{"hiddenMacros", named(unit.commandLineMacros)},
                                                   {"halfMacros", named(unit.halfMacros)},
                                                   {"declarations", named(declarations)},
                                                   {"hasNetwork", hasNetwork},
                                                   {"hasRecorder", hasRecorder},
                                                   {"hasTemplate", hasTemplate},
                                                   {"definitions", definitions}});
  return edits;
}

} // namespace approxcc
