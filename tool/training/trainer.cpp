#include "training/trainer.h"

#include "model/candidate_json.h"
#include "samples/samples.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/process.h"

#include <llvm/Support/JSON.h>

#include <array>
#include <cmath>

namespace approxcc {
namespace {

namespace json = llvm::json;

constexpr int kVersion = 1;

/// In the order of ScalarType.
constexpr std::array<llvm::StringLiteral, 6> kTypeNames = {"bool",     "integer", "half",
                                                           "bfloat16", "float",   "double"};

/// Finding a package is far quicker than importing it.
constexpr const char* kListMissing = "import importlib.util, sys\n"
                                     "print(*(name for name in sys.argv[1:] "
                                     "if importlib.util.find_spec(name) is None), sep=', ')";

llvm::StringRef nameOf(ScalarType type) { return kTypeNames[static_cast<std::size_t>(type)]; }

json::Value toJson(const Input& input) {
  json::Value range = nullptr;
  if (input.range)
    range = json::Object{
        {"low", input.range->low}, {"high", input.range->high}, {"log", input.range->logarithmic}};
  return json::Object{{"name", input.name}, {"type", nameOf(input.type)}, {"range", std::move(range)}};
}

json::Value shapeJson(const std::optional<Candidate>& shape) {
  if (!shape) return nullptr;
  std::string contents;
  llvm::raw_string_ostream out(contents);
  json::OStream stream(out);
  writeCandidate(stream, *shape);
  return unwrap(json::parse(contents), "cannot describe the shape");
}

json::Array outputsJson(const Region& region) {
  const std::vector<std::string> columns = sampleColumns(region);
  json::Array outputs;
  for (const Output& output : region.outputs)
    outputs.push_back(json::Object{{"name", output.name},
                                   {"column", columns[region.inputs.size() + outputs.size()]},
                                   {"type", nameOf(output.type)},
                                   {"metric", std::string(nameOf(output.metric))}});
  return outputs;
}

/// Python imports from its working directory first, so it gets an empty one: a user's `random.py` must not run.
Command pythonCommand(const std::vector<std::string>& arguments, const TemporaryDirectory& directory) {
  const Path python = installation::python();
  Command command;
  command.arguments = {python.has_parent_path() ? std::filesystem::absolute(python) : python};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  std::string searchPath = installation::trainer();
  if (const auto users = environmentVariable("PYTHONPATH")) searchPath += ":" + *users;
  command.environment = {{"PYTHONPATH", searchPath}};
  command.workingDirectory = directory.path();
  command.captureOutput = true;
  return command;
}

} // namespace

std::string jobJson(const Region& region, const TrainingJob& job) {
  json::Array inputs;
  for (const Input& input : region.inputs) inputs.push_back(toJson(input));
  const json::Value value = json::Object{
      {"version", kVersion},
      {"name", region.name},
      {"samples", std::filesystem::absolute(job.samples).string()},
      {"boundary_rows", job.boundaryRows},
      {"recorded", job.areRecorded},
      {"inputs", std::move(inputs)},
      {"outputs", outputsJson(region)},
      {"budget", region.budget},
      {"floor", region.floor},
      {"seed", job.seed},
      {"exact_cost", std::isfinite(region.exactCost) ? json::Value(region.exactCost) : nullptr},
      {"force", job.force},
      {"tuning", job.isForTuning},
      {"deferred", job.canDefer},
      {"max_cost", job.maxCost},
      {"shape", shapeJson(job.shape)},
      {"oracle", job.oracle.empty() ? json::Value(nullptr) : json::Array(job.oracle)},
  };
  return text("{0:2}\n", value);
}

void checkTrainer() {
  const TemporaryDirectory directory;
  Command command = pythonCommand(
      {"-c", kListMissing, "approxcc_trainer", "numpy", "scipy", "sklearn", "joblib", "tqdm"}, directory);
  command.captureErrors = true;
  const std::string remedy = "install approxcc with pip, or name another Python in APPROXCC_PYTHON";
  ProcessResult result;
  try {
    result = run(command);
  } catch (const Error& error) {
    fail("the trainer needs Python: {0}; {1}", error.what(), remedy);
  }
  const std::string& python = command.arguments.front();
  if (result.status != 0)
    fail("the trainer needs Python, but {0} ended with status {1}; {2}", python, result.status, remedy);
  const llvm::StringRef missing = llvm::StringRef(result.output).trim();
  if (!missing.empty()) fail("the trainer needs {0}, which {1} lacks; {2}", missing, python, remedy);
}

Fit train(const Region& region, const TrainingJob& job) {
  const TemporaryDirectory directory;
  const Path jobFile = directory.path() / "job.json";
  const Path resultFile = directory.path() / "result.json";
  writeFile(jobFile, jobJson(region, job));

  Command command =
      pythonCommand({"-m", "approxcc_trainer", "--job", jobFile, "--output", resultFile}, directory);
  if (!job.scheduler.empty()) command.arguments.push_back("--scheduler=" + job.scheduler);
  command.timeLimitSeconds = job.timeLimitSeconds;
  const ProcessResult result = run(command);
  if (result.timedOut) fail("the time for fitting ran out");
  const llvm::StringRef reason = llvm::StringRef(result.output).trim();
  if (result.status != 0 && !reason.empty()) fail("{0}", reason);
  if (result.status != 0) fail("the trainer ended with status {0}", result.status);

  try {
    Fit fit = readFit(readVersionedObject(readFile(resultFile), kVersion));
    for (const Candidate& candidate : fit.candidates) checkFits(candidate, region);
    return fit;
  } catch (const Error& error) {
    fail("cannot use the trainer's result: {0}", error.what());
  }
}

} // namespace approxcc
