#include "compile/invocation.h"

#include "compile/compile.h"
#include "compile/reporter.h"
#include "nvcc/annotations.h"
#include "nvcc/build.h"
#include "nvcc/compile.h"
#include "support/error.h"
#include "support/installation.h"

#include <fcntl.h>
#include <iostream>
#include <unistd.h>

namespace approxcc {
namespace {

/// Whether the build goes on.
bool warnAllExact(const Location& pragma, const std::string& reason, const Options& options) {
  Reporter reporter(llvm::errs(), options.strict);
  reporter.report({.location = pragma, .message = "every region stays exact, because " + reason});
  return !reporter.hasErrors();
}

/// A model is stored under its source's name, which this source lacks.
int compileStandardInput(const nvcc::Build& build, const Options& options) {
  const TemporaryDirectory directory;
  const Path copy = directory.path() / "stdin.cu";
  writeFile(copy, std::string(std::istreambuf_iterator<char>(std::cin), {}));
  ::dup2(::open(copy.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);

  std::vector<std::string> arguments = build.arguments;
  std::ranges::replace(arguments, std::string("-"), copy.string());
  arguments.emplace_back("-I.");
  const std::optional<Location> pragma = nvcc::firstPragma(nvcc::describeBuild(build.nvcc, arguments));
  if (pragma && !warnAllExact({}, "the source comes from standard input; name its file instead", options))
    return 1;
  return nvcc::runUnchanged(build);
}

/// sccache takes approxcc for nvcc, asks it for these steps, and runs them itself.
int listStepsForSccache(const nvcc::Build& build, const Options& options) {
  std::vector<std::string> arguments = build.arguments;
  std::erase(arguments, "--dryrun");
  const std::optional<Location> pragma = nvcc::firstPragma(nvcc::describeBuild(build.nvcc, arguments));
  if (!pragma) return nvcc::runUnchanged(build);
  if (options.strict) {
    warnAllExact(*pragma, "sccache runs nvcc's steps without approxcc; write 'approxcc sccache nvcc'",
                 options);
    return 1;
  }
  nvcc::Build warning = build;
  warning.arguments.insert(warning.arguments.end(),
                           {"-include", installation::runtimeHeaders() / "approxcc/caches/under_sccache.h"});
  return nvcc::runUnchanged(warning);
}

/// A wrapper that runs sccache answers a dry run with nothing, and would not run approxcc's stand-ins either.
int compileThroughOpaqueWrapper(const nvcc::Build& build, const Options& options) {
  const std::optional<Path> real = nvcc::findUnwrapped();
  const auto pragma = real ? nvcc::firstPragma(nvcc::describeBuild(*real, build.arguments)) : std::nullopt;
  if (pragma &&
      !warnAllExact(*pragma,
                    text("{0} hides the steps of nvcc, as sccache does; write 'approxcc sccache {1}'",
                         build.nvcc.string(), real->string()),
                    options))
    return 1;
  return nvcc::runUnchanged(build);
}

/// ccache would keep the object as nvcc's own, and serve it to builds without approxcc and after a refit.
int compileBehindCcache(const nvcc::Build& build, Options options) {
  const std::optional<Location> pragma = nvcc::firstPragma(build);
  if (pragma && !warnAllExact(*pragma,
                              "ccache runs approxcc as a prefix of nvcc, and so never sees the models; write "
                              "'approxcc ccache nvcc', or 'ccache approxcc' with CCACHE_COMPILERTYPE=nvcc",
                              options))
    return 1;
  options.off = true;
  return compileBuild(build, options, std::nullopt);
}

} // namespace

int compileArguments(const nvcc::Launch& launch, std::vector<std::string> arguments, Options options) {
  const Path compiler = launch.compiler.empty() ? nvcc::find() : launch.compiler;
  nvcc::Build build = nvcc::describeBuild(compiler, arguments);
  build.launchers = launch.launchers;
  if (options.off) return compileBuild(build, options, std::nullopt);
  if (nvcc::readsStandardInput(arguments)) return compileStandardInput(build, options);
  if (nvcc::hasWord(arguments, "--dryrun") && hasAncestor("sccache"))
    return listStepsForSccache(build, options);
  if (build.steps.empty() && !nvcc::hasWord(arguments, "--dryrun") && !nvcc::hasWord(arguments, "-dryrun"))
    return compileThroughOpaqueWrapper(build, options);
  if (!launch.compiler.empty() && hasAncestor("ccache")) return compileBehindCcache(build, options);

  const std::optional<TrialPlan> trial = trialFromEnvironment();
  // Nothing would make the next ordinary build replace the objects of other sources.
  if (trial && trial->usesFastMath && nvcc::firstPragma(build)) {
    arguments.emplace_back("--use_fast_math");
    build = nvcc::describeBuild(compiler, arguments);
  }
  if (trial && trial->purpose == Purpose::Audit) options.control = true;
  return compileBuild(build, options, trial);
}

} // namespace approxcc
