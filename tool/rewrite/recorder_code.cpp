#include "rewrite/recorder_code.h"

#include "samples/recording_hash.h"
#include "support/error.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {

std::string recorderCode(const Region& region, const std::string& symbol) {
  return text("using {0} = ::approxcc::recording::Region<0x{1}, {2}, {3}>;\n", symbol, recordingHash(region),
              region.inputs.size(), region.outputs.size());
}

Edits recorderHostEdits(const TranslationUnit& unit, const std::string& trial) {
  Edits edits{.pragmaCount = unit.pragmas.size()};
  llvm::raw_string_ostream prelude(edits.prelude);
  for (const std::string& macro : unit.commandLineMacros)
    prelude << text("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
  prelude << "#include <approxcc/launch_hooks.h>\n"
             "#include <approxcc/record_host.h>\n"
             "static const bool approxcc_is_recorded __attribute__((unused)) =\n"
             "    ::approxcc::recording::Registry::instance().add(::approxcc::recording::unitState, \"";
  prelude.write_escaped(trial) << "\");\n";
  for (const std::string& macro : unit.commandLineMacros)
    prelude << text("#pragma pop_macro(\"{0}\")\n", macro);
  return edits;
}

} // namespace approxcc
