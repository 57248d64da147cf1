#include "nvcc/stand_in.h"

#include "nvcc/preprocessed.h"
#include "nvcc/ptx.h"
#include "nvcc/register_cap.h"
#include "nvcc/stage.h"
#include "support/error.h"
#include "support/process.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace approxcc::nvcc {
namespace {

/// The options of cicc whose value is a file that it writes.
const Words kOutputOptions = {"-o", "-olto", "--gen_c_file_name", "--stub_file_name",
                              "--gen_device_file_name"};

Words replaced(Words words, const std::string& from, const Path& to) {
  std::ranges::replace(words, from, to.string());
  return words;
}

Words withOutputsIn(const Path& directory, Words frontEnd) {
  const bool writesModuleId = hasWord(frontEnd, "--gen_module_id_file");
  for (std::size_t index = 1; index < frontEnd.size(); ++index) {
    const std::string& option = frontEnd[index - 1];
    if (hasWord(kOutputOptions, option) || (writesModuleId && option == "--module_id_file_name"))
      frontEnd[index] = (directory / Path(frontEnd[index]).filename()).string();
  }
  return frontEnd;
}

int compileRewrittenDeviceCode(const Words& rewritten, const Words& original, const StagedPass& pass) {
  if (const int status = run({.arguments = rewritten}).status; status != 0) return status;
  const TemporaryDirectory directory;
  const auto compileOriginal = [&]() -> Path {
    const Command aside{.arguments = withOutputsIn(directory.path(), original)};
    if (const ProcessResult result = runCaptured(aside); result.status != 0) throw Error(result.errors);
    return valueOf(aside.arguments, "-o");
  };
  const Path ptx = valueOf(rewritten, "-o");
  // For OptiX, the front end writes bitcode.
  if (!readFile(ptx).starts_with("//")) return 0;
  capRegisters(ptx, compileOriginal, rewritten, pass.assemblerOptions);
  writeFile(ptx, withAddedKernelsPreloaded(readFile(ptx)));
  return 0;
}

int runFrontEnd(const Stage& stage, const std::string& name, Words frontEnd) {
  frontEnd.front() = stage.realProgram(name).string();
  const auto input = std::ranges::find_if(frontEnd, [](const std::string& word) {
    return word.ends_with(".cpp1.ii") || word.ends_with(".cpp4.ii");
  });
  if (input == frontEnd.end()) return run({.arguments = frontEnd}).status;

  // nvcc's own file stays as it is: under --threads, nvcc may be reading it for a depfile.
  const TemporaryDirectory directory;
  const Path withoutPragmas = directory.path() / Path(*input).filename();
  writeFile(withoutPragmas, removePragmas(readFile(*input)));
  const Words original = replaced(frontEnd, *input, withoutPragmas);

  const bool isHost = name == kHostFrontEnd;
  const auto pass =
      stage.findPass(valueOf(frontEnd, "--orig_src_file_name"), isHost ? "host" : valueOf(frontEnd, "-arch"));
  if (!pass) return run({.arguments = original}).status;
  const Words rewritten = replaced(frontEnd, *input, pass->rewritten);
  return isHost ? run({.arguments = rewritten}).status
                : compileRewrittenDeviceCode(rewritten, original, *pass);
}

} // namespace

std::optional<int> runAsStandIn(int argc, char** argv) {
  const auto stage = environmentVariable(kStageVariable);
  if (!stage || argc == 0) return std::nullopt;
  const std::string name = Path(argv[0]).filename().string();
  if (name != kHostFrontEnd && name != kDeviceFrontEnd) return std::nullopt;
  try {
    return runFrontEnd(Stage(*stage), name, Words(argv, argv + argc));
  } catch (const std::exception& error) {
    llvm::errs() << "approxcc: error: " << error.what() << "\n";
    return 1;
  }
}

} // namespace approxcc::nvcc
