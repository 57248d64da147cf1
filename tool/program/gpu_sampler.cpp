#include "program/gpu_sampler.h"

#include "samples/cpu/host_build.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/text_template.h"

#include <approxcc/protocol/sampler.h>

namespace approxcc {

Sampler gpuSampler(const FoundRegion& found, const Path& directory) {
  const Region& region = *found.region;
  if (region.gpuSource.empty()) throw Error(region.whyNotOnGpu);
  const Path program = directory / "sampler", file = directory / "sampler.cu";
  writeFile(file,
            renderTemplate("gpu_sampler", json::Object{{"source", realPath(region.origin.mainFile).string()},
                                                       {"region", region.gpuSource}}));

  Command build{.arguments = {found.source->nvcc}, .workingDirectory = found.source->directory};
  std::vector<std::string>& arguments = build.arguments;
  llvm::copy_if(found.source->flags, std::back_inserter(arguments),
                [](const std::string& flag) { return flag != "-c" && flag != "-dc"; });
  // The source's host code never runs, so what it needs of other files may stay missing.
  arguments.insert(arguments.end(), {"-w", "-D__APPROXCC__", "-I" + installation::runtimeHeaders().string(),
                                     "-Dmain=approxcc_main_of_other", "-Xlinker",
                                     "--unresolved-symbols=ignore-all", "-o", program, file});
  if (!region.origin.linkedSources.empty()) arguments.emplace_back("-rdc=true");
  llvm::append_range(arguments, region.origin.linkedSources);
  if (const ProcessResult built = runCaptured(build); built.status != 0)
    fail("nvcc cannot build a kernel round it: {0}", firstError(built.errors));

  const ProcessResult started = runCaptured({.arguments = {program}});
  const std::string said = llvm::StringRef(started.errors).trim().str();
  if (started.status == host::kNoGpuStatus) throw NoGpu(said);
  if (started.status != 0) fail("its sampler does not start: {0}", said);
  return {region, program};
}

} // namespace approxcc
