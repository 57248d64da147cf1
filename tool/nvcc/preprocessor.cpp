#include "nvcc/preprocessor.h"

#include "nvcc/shell.h"
#include "support/error.h"
#include "support/process.h"

namespace approxcc::nvcc {
namespace {

std::string outputOf(const Build& build, const std::string& shellCommand) {
  ProcessResult result = run({.arguments = {"/bin/sh", "-c", shellCommand},
                              .environment = build.variables,
                              .captureOutput = true,
                              .captureErrors = true,
                              .workingDirectory = build.workingDirectory});
  if (result.status != 0) throw Error(result.errors);
  return std::move(result.output);
}

void replaceAll(std::string& subject, const std::string& from, const std::string& to) {
  for (auto at = subject.find(from); at != std::string::npos; at = subject.find(from, at + to.size()))
    subject.replace(at, from.size(), to);
}

} // namespace

std::string runPreprocessor(const Build& build, const std::vector<std::string>& flags,
                            const std::vector<std::string>& more) {
  return outputOf(build, joinWords({build.hostCompiler}) + " " + joinWords(flags) + " " + joinWords(more));
}

std::string preprocess(const Build& build, const Pass& pass, const std::string& prelude) {
  if (prelude.empty()) return outputOf(build, pass.preprocessorCommand);

  const TemporaryDirectory directory;
  const std::string file = (directory.path() / "prelude.h").string();
  // The user's warning flags are meant for the user's code.
  writeFile(file, "#pragma GCC system_header\n" + prelude + "\n");

  constexpr std::string_view kRuntimeInclude = R"(-include "cuda_runtime.h")";
  std::string shellCommand = pass.preprocessorCommand;
  const std::size_t at = shellCommand.find(kRuntimeInclude);
  if (at == std::string::npos) fail("nvcc does not include cuda_runtime.h in {0}", pass.source);
  shellCommand.insert(at + kRuntimeInclude.size(), " -include " + quoteWord(file));
  // The hooks take the place of the function through which nvcc's stubs launch, so it gets another name.
  if (prelude.find("#include <approxcc/launch_hooks.h>") != std::string::npos)
    shellCommand.insert(at, "-D__cudaLaunchKernel_helper=approxcc_launchUnhooked ");

  std::string preprocessed = outputOf(build, shellCommand);
  // A temporary name would reach line information, and make two builds differ.
  replaceAll(preprocessed, file, "<approxcc>");
  return preprocessed;
}

} // namespace approxcc::nvcc
