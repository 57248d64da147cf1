#include "technique/math/trainer_service.h"

#include "cost/routine/interpreter.h"
#include "cost/routine/typing.h"
#include "cost/routine/validate.h"
#include "support/files.h"
#include "support/parallel.h"
#include "technique/math/copy.h"
#include "technique/math/routine_text.h"
#include "technique/math/sites.h"

namespace approxcc::math {
namespace {

constexpr int kVersion = 1;
/// A fixed count, so that sums do not depend on the machine.
constexpr std::size_t kParts = 16;

struct Question {
  Node routine;
  std::size_t inputs = 0, outputs = 0, sites = 0;
  std::int64_t mostTurns = kMaxTurns;
  /// Each row then also has a weight for each output, and gets the two parts of its spread.
  bool isTrial = false;
};

Question questionIn(std::span<const std::string> arguments) {
  Question question{.isTrial = arguments.size() == 5};
  if (arguments.size() != 3 && !question.isTrial) throw UsageError("this is for the trainer");
  std::vector<std::string> lines;
  readMembers(parseVersioned(readFile(arguments[0]), kVersion), [&](Members& map) {
    return map("routine", lines) && map("inputs", question.inputs) && map("outputs", question.outputs);
  });
  question.routine = parseRoutine(lines);
  validateRoutine(question.routine, question.inputs, question.outputs);
  if (!question.isTrial) return question;
  setModes(question.routine, arguments[1]);
  question.sites = arguments[1].size();
  if (!llvm::to_integer(arguments[2], question.mostTurns)) throw UsageError("this is for the trainer");
  return question;
}

/// Blame is taken to the fourth power, so that the worst calls decide.
void answer(const Question& question, Interpreter& interpreter, Row asked, std::span<double> answered,
            std::vector<double>& blame) {
  std::ranges::fill(answered, NAN);
  if (!interpreter.run(asked)) return;
  for (std::size_t i = 0; i < question.outputs; ++i) {
    answered[i] = interpreter.output(i);
    if (!question.isTrial) continue;
    const auto [bound, noise] = interpreter.spread(i, asked[question.inputs + i]);
    answered[question.outputs + i] = bound;
    answered[(2 * question.outputs) + i] = noise;
  }
  for (const auto& [total, own] : llvm::zip_equal(blame, interpreter.tally.findings.blame))
    total += std::pow(std::min(std::exchange(own, 0), 1e30), 4);
}

} // namespace

std::string serviceFile(const Region& region) {
  return printVersioned(kVersion, [&](json::OStream& stream) {
    stream.attribute("inputs", region.inputs.size());
    stream.attribute("outputs", region.outputs.size());
    writeTexts(stream, "routine", printRoutine(*region.routine));
  });
}

void serveTrainer(std::span<const std::string> arguments) {
  const Question question = questionIn(arguments);
  const Node shipped = retyped(question.routine);
  const Steps steps(shipped);
  const std::string bytes = readFile(arguments[arguments.size() - 2]);
  std::vector<double> asked(bytes.size() / sizeof(double));
  std::memcpy(asked.data(), bytes.data(), asked.size() * sizeof(double));
  const std::size_t extra = question.isTrial ? question.outputs : 0, width = question.inputs + extra,
                    rows = asked.size() / width, answers = question.outputs + (2 * extra);

  std::vector<double> answered(rows * answers);
  std::vector<Interpreter::Tally> tallies(kParts);
  inParallel(kParts, [&](std::size_t part) {
    Interpreter interpreter(steps, question.outputs, question.sites, question.mostTurns);
    std::vector<double> blame(question.sites);
    for (std::size_t row = rows * part / kParts; row < rows * (part + 1) / kParts; ++row)
      answer(question, interpreter, Row(asked).subspan(row * width, width),
             std::span(answered).subspan(row * answers, answers), blame);
    tallies[part] = interpreter.tally;
    tallies[part].findings.blame = blame;
  });
  writeFile(arguments.back(), bytesOf(answered));

  json::Array parts;
  for (const Interpreter::Tally& tally : tallies)
    parts.push_back(json::Object{
        {"slots", tally.slots},
        {"turns", tally.turns},
        {"blame", tally.findings.blame},
        {"failures", tally.failures},
        {"at_risk", std::vector<int>(tally.findings.isAtRisk.begin(), tally.findings.isAtRisk.end())}});
  llvm::outs() << json::Value(std::move(parts));
}

} // namespace approxcc::math
