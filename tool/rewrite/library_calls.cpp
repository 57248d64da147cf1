#include "rewrite/library_calls.h"

#include "ir/library_call.h"
#include "support/error.h"
#include "support/text.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <functional>
#include <map>

namespace approxcc {
namespace {

/// One case of a call, in one instantiation of the code round it.
struct CallInstance {
  const Region* region;
  /// Null if it stays exact.
  const KernelApproximation* approximation;
};

std::string identifierOf(const Region& region) {
  std::string name = region.name;
  std::erase_if(name, std::not_fn(isWordCharacter));
  return name;
}

/// The function that takes one call's place.
class StandIn {
public:
  StandIn(const std::vector<CallInstance>& instances, std::string name)
      : first(*instances.front().region), call(*libraryCallOf(first)), name(std::move(name)) {
    for (const auto& [region, approximation] : instances)
      if (approximation) addAttempt(*region, *approximation);
  }

  [[nodiscard]] KernelEdits edits(bool isTimed) const {
    KernelEdits edits{
        .launcher = name, .additions = {{endOfPrelude(), definitions(isTimed)}}, .launches = call.places};
    std::string choice;
    for (const auto& [number, test] : llvm::enumerate(tests)) choice += text("{0} ? {1} : ", test, number);
    // In parentheses, since the call may be a macro's argument.
    for (LaunchPlace& place : edits.launches)
      place.callee = tests.empty() ? name : text("{0}<({1}-1)>", name, choice);
    return edits;
  }

private:
  void addAttempt(const Region& region, const KernelApproximation& approximation) {
    const auto code = approximation.code(region, text("{0}_{1}", name, attempts.size()));
    const LibraryCall& own = *libraryCallOf(region);
    problems += code.definitions;
    attempts.push_back(json::Object{{"test", testFor(region.site.instantiationTest)},
                                    {"real", region.contraction->storedType},
                                    {"transposes", text("{0}, {1}", own.transposesA, own.transposesB)},
                                    {"attempt", code.attempt}});
  }

  /// The template's parameters have names only at the call, which passes on the number of the test that holds.
  std::string testFor(const std::string& instantiation) {
    if (instantiation.empty()) return "";
    if (tests.empty() || tests.back() != instantiation) tests.push_back(instantiation);
    return text("approxcc_instance == {0} && ", tests.size() - 1);
  }

  [[nodiscard]] std::string definitions(bool isTimed) const {
    std::vector<std::string> parameters, arguments;
    for (const auto& [type, parameter] : call.parameters) {
      parameters.push_back(text("{0} {1}", type, parameter));
      arguments.push_back(parameter == "c" ? text("static_cast<{0}>(approxcc_output)", type) : parameter);
    }
    return renderTemplate(
        "library_call",
        json::Object{{"name", name},
                     {"region", first.name},
                     {"function", call.function},
                     {"label", llvm::StringRef(call.function).split('_').first.str() +
                                   timedCallEnding(identifierOf(first))},
                     {"isTimed", isTimed},
                     {"hasInstances", !tests.empty()},
                     {"problems", problems},
                     {"parameters", llvm::join(parameters, ", ")},
                     {"arguments", llvm::join(arguments, ", ")},
                     {"description", llvm::join(llvm::split(call.description, '\n'), "\n      ")},
                     {"attempts", json::Array(attempts)}});
  }

  const Region& first;
  const LibraryCall& call;
  const std::string name;
  std::vector<std::string> tests;
  std::string problems;
  json::Array attempts;
};

} // namespace

LibraryCallEdits rewriteLibraryCalls(const TranslationUnit& unit, const std::vector<Setting>& settings,
                                     bool isTimed) {
  LibraryCallEdits edits{.header = isTimed ? "library_call_timing.h" : "library_call.h"};
  std::map<std::size_t, std::vector<CallInstance>> byPragma;
  for (const auto& [region, setting] : llvm::zip_equal(unit.regions, settings)) {
    if (!libraryCallOf(region)) continue;
    byPragma[region.site.pragma].push_back({&region, setting.kernel()});
    if (setting.kernel())
      edits.declarations.insert(region.site.declarations.begin(), region.site.declarations.end());
  }
  std::map<std::string, unsigned> namesakes;
  for (const std::vector<CallInstance>& instances : llvm::make_second_range(byPragma)) {
    const std::string stem = identifierOf(*instances.front().region);
    const std::string name = text("approxcc_{0}_call{1}", stem, ++namesakes[stem]);
    if (isTimed || llvm::any_of(instances, std::mem_fn(&CallInstance::approximation)))
      edits.calls.push_back(StandIn(instances, name).edits(isTimed));
  }
  return edits;
}

} // namespace approxcc
