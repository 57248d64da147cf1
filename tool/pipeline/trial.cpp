#include "pipeline/trial.h"

#include "rewrite/recorder_code.h"
#include "store/members.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/process.h"
#include "training/fit.h"

#include <chrono>
#include <set>

namespace approxcc {
namespace {

constexpr const char* kVariable = "APPROXCC_TRIAL";
constexpr const char* kFileName = "trial";
constexpr int kVersion = 1;
constexpr std::size_t kPurposes = 3;

TrialPlan parseTrialPlan(const std::string& contents) {
  const llvm::json::Object object = readVersionedObject(contents, kVersion);
  TrialPlan plan{.name = members::readText(object, "name"),
                 .purpose =
                     static_cast<Purpose>(members::asIndex(object.get("purpose"), "purpose", kPurposes)),
                 .usesFastMath = members::readFlag(object, "fast_math"),
                 .buildsOthers = members::readFlag(object, "others")};
  for (const llvm::json::Value& value : members::readList(object, "settings")) {
    const llvm::json::Object& setting = members::asObject(value, "settings");
    plan.settings[members::readText(setting, "region")] = readSetting(setting);
  }
  return plan;
}

} // namespace

std::string trialKey(const Region& region) {
  return members::asUnicode(region.qualifiedName) + " " + region.fingerprint;
}

std::string printTrialPlan(const TrialPlan& plan) {
  std::string contents;
  llvm::raw_string_ostream out(contents);
  llvm::json::OStream stream(out);
  stream.object([&] {
    stream.attribute("version", kVersion);
    stream.attribute("name", plan.name);
    stream.attribute("purpose", static_cast<int>(plan.purpose));
    stream.attribute("fast_math", plan.usesFastMath);
    stream.attribute("others", plan.buildsOthers);
    stream.attributeArray("settings", [&] {
      for (const auto& [key, setting] : plan.settings)
        stream.object([&] {
          stream.attribute("region", key);
          writeSetting(stream, setting);
        });
    });
  });
  return contents;
}

Trial::Trial(TrialPlan plan) : ownPlan(std::move(plan)) {
  if (ownPlan.name.empty())
    ownPlan.name = shortHash(text("{0} {1}", directory.path().string(),
                                  std::chrono::system_clock::now().time_since_epoch().count()));
  writeFile(scratch() / kFileName, printTrialPlan(ownPlan));
}

std::map<std::string, std::string> Trial::environment() const { return {{kVariable, scratch() / kFileName}}; }

std::optional<TrialPlan> trialFromEnvironment() {
  const auto file = environmentVariable(kVariable);
  if (!file) return std::nullopt;
  try {
    if (std::error_code ignored; !std::filesystem::is_regular_file(*file, ignored)) fail("it does not exist");
    return parseTrialPlan(readFile(*file));
  } catch (const Error& error) {
    fail("{0} names {1}, but {2}; only 'approxcc profile' and 'approxcc tune' should set it", kVariable,
         *file, error.what());
  }
}

std::string trialHostPrelude(const std::vector<const TranslationUnit*>& units, const TrialPlan& trial) {
  if (trial.purpose == Purpose::Record) return recorderHostEdits(*units.front(), trial.name).prelude;
  std::set<std::string> keys;
  for (const TranslationUnit* unit : units)
    for (const Region& region : unit->regions)
      if (!region.refusal) keys.insert(trialKey(region));

  std::string code;
  llvm::raw_string_ostream prelude(code);
  for (const std::string& macro : units.front()->commandLineMacros)
    prelude << text("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
  prelude << "#include <approxcc/launch_hooks.h>\n#include <approxcc/timing.h>\n"
             "static const bool approxcc_is_timed __attribute__((unused)) = "
             "::approxcc::timing::Stopwatch::add(\"";
  prelude.write_escaped(trial.name + "\n" + llvm::join(keys, "\n")) << "\");\n";
  for (const std::string& macro : units.front()->commandLineMacros)
    prelude << text("#pragma pop_macro(\"{0}\")\n", macro);
  return code;
}

} // namespace approxcc
