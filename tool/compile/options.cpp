#include "compile/options.h"

#include "support/error.h"
#include "support/process.h"
#include "support/spelling.h"
#include "technique/catalogue.h"

#include <algorithm>
#include <array>

namespace approxcc {
namespace {

struct Switch {
  const char* flag;
  const char* variable;
  bool Options::* member;
};

constexpr std::array<Switch, 5> kSwitches = {{
    {"--approx-off", "APPROXCC_OFF", &Options::off},
    {"--approx-strict", "APPROXCC_STRICT", &Options::strict},
    {"--approx-force", "APPROXCC_FORCE", &Options::force},
    {"--approx-control", "APPROXCC_CONTROL", &Options::control},
    {"--approx-fixed-graphs", "APPROXCC_FIXED_GRAPHS", &Options::hasFixedGraphs},
}};

constexpr const char* kStoreFlag = "--approx-store";
constexpr const char* kTechniqueFlag = "--approx-technique";

std::string checkedTechnique(const std::string& name, const char* origin) {
  if (const auto fault = whyNoCallTechnique(name)) throw UsageError(text("{0}: {1}", origin, *fault));
  return name;
}

bool isSet(const char* variable) {
  const std::string value = llvm::StringRef(environmentVariable(variable).value_or("0")).lower();
  return value != "0" && value != "off" && value != "false" && value != "no";
}

[[noreturn]] void rejectFlag(llvm::StringRef name) {
  std::vector<std::string> known = {kStoreFlag, kTechniqueFlag};
  for (const Switch& each : kSwitches) known.emplace_back(each.flag);
  throw UsageError(text("unknown flag '{0}'{1}", name, suggestion(name, known)));
}

} // namespace

Options optionsFromEnvironment() {
  Options options;
  for (const Switch& each : kSwitches) options.*each.member = isSet(each.variable);
  options.store = environmentVariable("APPROXCC_STORE").value_or("");
  if (const auto name = environmentVariable("APPROXCC_TECHNIQUE"))
    options.technique = checkedTechnique(*name, "APPROXCC_TECHNIQUE");
  return options;
}

std::vector<std::string> switchesOf(const Options& options) {
  std::vector<std::string> flags;
  for (const Switch& each : kSwitches)
    if (options.*each.member) flags.emplace_back(each.flag);
  if (!options.technique.empty()) flags.push_back(text("{0}={1}", kTechniqueFlag, options.technique));
  return flags;
}

std::vector<std::string> takeOwnFlags(std::vector<std::string>& arguments) {
  std::vector<std::string> own;
  std::vector<std::string> others;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string argument = arguments[i];
    if ((argument == kStoreFlag || argument == kTechniqueFlag) && i + 1 < arguments.size() &&
        !arguments[i + 1].starts_with('-'))
      argument += "=" + arguments[++i];
    (argument.starts_with("--approx") ? own : others).push_back(argument);
  }
  arguments = std::move(others);
  return own;
}

Options withFlags(Options options, const std::vector<std::string>& flags, const Path& directory) {
  for (const std::string& flag : flags) {
    const auto [name, value] = llvm::StringRef(flag).split('=');
    if (name == kStoreFlag) {
      if (value.empty()) throw UsageError("--approx-store needs a directory, as in --approx-store=models");
      options.store = directory / value.str();
      continue;
    }
    if (name == kTechniqueFlag) {
      options.technique = checkedTechnique(value.str(), kTechniqueFlag);
      continue;
    }
    const auto* found =
        std::ranges::find_if(kSwitches, [&](const Switch& each) { return name == each.flag; });
    if (found == kSwitches.end()) rejectFlag(name);
    if (name != flag) throw UsageError(text("{0} takes no value", name));
    options.*found->member = true;
  }
  return options;
}

} // namespace approxcc
