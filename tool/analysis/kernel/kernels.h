#pragma once

#include "analysis/frontend/parse.h"

namespace approxcc {

/// Fills `unit.kernels`. `subjects` has one for each of `unit.regions`, which is empty where a pragma marks nothing.
void addKernels(TranslationUnit& unit, const Parsed& parsed, const std::vector<Subject>& subjects);

// launches.cpp
/// A launch that names its kernel, in one instantiation of the code around it.
struct LaunchCall {
  const CUDAKernelCallExpr* call = nullptr;
  /// Null outside any function.
  const FunctionDecl* caller = nullptr;
};

struct KernelsAndLaunches {
  /// The user's kernels that have a body, each instantiation on its own.
  std::vector<const FunctionDecl*> kernels;
  std::vector<LaunchCall> launches;
};

KernelsAndLaunches findKernelsAndLaunches(const Parsed& parsed);

/// The launches of the kernel that is written as `pattern`, each once, in the order of the source.
std::vector<Launch> launchesOf(const Parsed& parsed, const FunctionDecl* pattern,
                               const std::vector<LaunchCall>& all);

} // namespace approxcc
