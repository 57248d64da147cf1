#include "store/setting.h"

#include "model/candidate_json.h"
#include "store/members.h"
#include "support/error.h"

namespace approxcc {

using namespace members;

Setting readSetting(const llvm::json::Object& object) {
  Setting setting;
  if (const llvm::json::Value* model = object.get("model")) setting.model = readCandidate(*model);
  if (object.get("deferred") != nullptr) setting.isDeferred = readFlag(object, "deferred");
  if (object.get("matrix") != nullptr) setting.matrix = readText(object, "matrix");
  return setting;
}

void writeSetting(llvm::json::OStream& stream, const Setting& setting) {
  if (setting.isDeferred) stream.attribute("deferred", *setting.isDeferred);
  if (!setting.matrix.empty()) writeText(stream, "matrix", setting.matrix);
  if (!setting.model) return;
  stream.attributeBegin("model");
  writeCandidate(stream, *setting.model);
  stream.attributeEnd();
}

TunedChoice readTunedChoice(const llvm::json::Object& object, const Path& storeParent) {
  TunedChoice choice{.setting = readSetting(object),
                     .reason = readText(object, "reason"),
                     .isHeldByBudget = readFlag(object, "held_by_budget"),
                     .budget = readAmount(object, "budget"),
                     .error = readAmount(object, "error"),
                     .measure = readText(object, "measure"),
                     .metric = readText(object, "metric"),
                     .speedUp = readAmount(object, "speed_up"),
                     .gpu = readText(object, "gpu"),
                     .record = readText(object, "record"),
                     .program = readProgramCode(object, storeParent)};
  if (choice.record.empty() || choice.record.find('/') != std::string::npos)
    fail("'record' is not the name of a file");
  return choice;
}

void writeTunedChoice(llvm::json::OStream& stream, const TunedChoice& choice, const Path& storeParent) {
  writeText(stream, "record", choice.record);
  writeText(stream, "gpu", choice.gpu);
  writeText(stream, "measure", choice.measure);
  writeText(stream, "metric", choice.metric);
  writeAmount(stream, "budget", choice.budget);
  writeAmount(stream, "error", choice.error);
  writeAmount(stream, "speed_up", choice.speedUp);
  writeText(stream, "reason", choice.reason);
  stream.attribute("held_by_budget", choice.isHeldByBudget);
  writeProgramCode(stream, choice.program, storeParent);
  writeSetting(stream, choice.setting);
}

} // namespace approxcc
