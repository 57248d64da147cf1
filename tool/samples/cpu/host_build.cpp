#include "samples/cpu/host_build.h"

#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

namespace approxcc {
namespace {

constexpr unsigned kCompileSeconds = 300;

Path hostHeaders() { return installation::runtimeHeaders() / "approxcc" / "host"; }

std::string sourceOf(const Region& region) {
  std::string source = region.hostSource;
  llvm::raw_string_ostream stream(source);
  stream << "\n#include <approxcc/host/hosted_region.h>\nstatic const char* const approxcc_names[] = {";
  for (const Input& input : region.inputs) {
    stream << '"';
    stream.write_escaped(input.name) << "\", ";
  }
  stream << "};\nconst ::approxcc::host::HostedRegion approxcc_region = {" << region.inputs.size() << ", "
         << region.outputs.size() << ", approxcc_names, approxcc_call};\n";
  return source;
}

std::string standardOf(llvm::StringRef standard) {
  const bool isOld =
      standard.empty() || llvm::is_contained({"98", "03", "0x", "11", "1y", "14"}, standard.take_back(2));
  return isOld ? "c++17" : standard.str();
}

std::vector<std::string> compileCommand(const HostCompiler& compiler) {
  // -fwhole-program keeps the user's global names, such as a table called `read`, away from the harness's calls.
  std::vector<std::string> command = {
      compiler.program, "-std=" + standardOf(compiler.standard), "-O2", "-w", "-pipe", "-fno-access-control",
      "-fpermissive", "-Wno-narrowing", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing",
      "-fwrapv",
      // The GPU saturates such casts and shifts, and the CPU would give another result.
      "-fsanitize=float-cast-overflow,shift-exponent", "-fsanitize-undefined-trap-on-error",
      "-fwhole-program", "-I" + installation::runtimeHeaders().string()};
  command.insert(command.end(), compiler.includeFlags.begin(), compiler.includeFlags.end());
  return command;
}

} // namespace

llvm::StringRef firstError(llvm::StringRef messages) {
  llvm::StringRef previous;
  for (const llvm::StringRef line : llvm::split(messages, '\n')) {
    // The linker has just said why it failed.
    if (line.contains("error: ld returned") && !previous.empty()) return previous;
    previous = line;
    if (const std::size_t at = line.find("error: "); at != llvm::StringRef::npos)
      return line.drop_front(at + 7);
    if (const std::size_t at = line.find("undefined reference"); at != llvm::StringRef::npos)
      return line.drop_front(at);
  }
  return messages.trim();
}

Path buildHostProgram(const Region& region, const HostCompiler& compiler, const Path& cache) {
  const std::string source = sourceOf(region);
  std::vector<std::string> command = compileCommand(compiler);
  const std::string name = "sampler-" + shortHash(source + llvm::join(command, "\n"));
  Path program = std::filesystem::absolute(cache / name);

  const std::string sourceFile = program.string() + ".cpp";
  const std::string unfinished = text("{0}.{1}.tmp", program.string(), llvm::sys::Process::GetRandomNumber());
  writeFile(sourceFile, source);
  command.insert(command.end(),
                 {sourceFile, (hostHeaders() / "harness.cpp").string(), "-lstdc++", "-lm", "-o", unfinished});
  const ProcessResult result = runCaptured({.arguments = command, .timeLimitSeconds = kCompileSeconds});
  if (result.status != 0)
    fail("{0} cannot compile it for the CPU: {1} (in {2})", compiler.program,
         result.timedOut ? "it takes too long" : firstError(result.errors), sourceFile);
  std::error_code error;
  std::filesystem::rename(unfinished, program, error);
  if (error) fail("cannot write {0}: {1}", program.string(), error.message());
  return program;
}

} // namespace approxcc
