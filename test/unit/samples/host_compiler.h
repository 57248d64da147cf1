#pragma once

#include "samples/cpu/sampler.h"
#include "support/error.h"
#include "support/process.h"

namespace approxcc {

/// The include directory of the nvcc in PATH, by nvcc's own account.
inline Path toolkitHeaders() {
  const std::string steps =
      run({.arguments = {"nvcc", "--dryrun", "-c", "any.cu"}, .captureErrors = true}).errors;
  return llvm::StringRef(steps).split("INCLUDES=\"-I").second.split('"').first.str();
}

inline HostCompiler hostCompiler() {
  const Path headers = toolkitHeaders();
  return {.program = "gcc", .includeFlags = {"-I" + headers.string(), "-isystem", headers / "cccl"}};
}

} // namespace approxcc
