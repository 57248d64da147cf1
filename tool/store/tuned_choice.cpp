#include "store/tuned_choice.h"

namespace approxcc {

bool mapTunedChoice(Members& map, TunedChoice& choice, const Path& storeParent) {
  return map("record", choice.record) &&
         map.require(!choice.record.empty() && choice.record.find('/') == std::string::npos, "record",
                     "expected the name of a file") &&
         map("gpu", choice.gpu) && map("measure", choice.measure) && map("metric", choice.metric) &&
         map("budget", choice.budget, amount) && map("error", choice.error, amount) &&
         map("speed_up", choice.speedUp, amount) && map("reason", choice.reason) &&
         map("held_by_budget", choice.isHeldByBudget) && mapProgramCode(map, choice.program, storeParent) &&
         mapMembers(map, choice.setting);
}

void writeTunedChoice(json::OStream& stream, const TunedChoice& choice, const Path& storeParent) {
  writeText(stream, "record", choice.record);
  writeText(stream, "gpu", choice.gpu);
  writeText(stream, "measure", choice.measure);
  writeText(stream, "metric", nameOf(choice.metric));
  writeAmount(stream, "budget", choice.budget);
  writeAmount(stream, "error", choice.error);
  writeAmount(stream, "speed_up", choice.speedUp);
  writeText(stream, "reason", choice.reason);
  stream.attribute("held_by_budget", choice.isHeldByBudget);
  writeProgramCode(stream, choice.program, storeParent);
  writeSetting(stream, choice.setting);
}

} // namespace approxcc
