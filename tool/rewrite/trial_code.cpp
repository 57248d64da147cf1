#include "rewrite/trial_code.h"

#include "rewrite/source_text.h"
#include "samples/recording_hash.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace approxcc {

std::string recorderCode(const Region& region, const std::string& symbol) {
  return text("using {0} = ::approxcc::recording::Region<0x{1}, {2}, {3}>;\n", symbol, recordingHash(region),
              region.inputs.size(), region.outputs.size());
}

std::string recorderHostPrelude(const TranslationUnit& unit, const std::string& trial) {
  return withMacrosHidden(
      text("#include <approxcc/launch_hooks.h>\n#include <approxcc/record_host.h>\n"
           "static const bool approxcc_is_recorded __attribute__((unused)) =\n"
           "    ::approxcc::recording::Registry::instance().add(::approxcc::recording::unitState, {0});\n",
           stringLiteral(trial)),
      unit.commandLineMacros);
}

std::string timingHostPrelude(const TranslationUnit& unit, const std::string& trial,
                              const std::set<std::string>& keys) {
  return withMacrosHidden(text("#include <approxcc/launch_hooks.h>\n#include <approxcc/timing.h>\n"
                               "static const bool approxcc_is_timed __attribute__((unused)) = "
                               "::approxcc::timing::Stopwatch::add({0});\n",
                               stringLiteral(trial + "\n" + llvm::join(keys, "\n"))),
                          unit.commandLineMacros);
}

} // namespace approxcc
