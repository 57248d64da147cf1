#pragma once

#include "analysis/call/interface.h"
#include "analysis/call/reach.h"
#include "analysis/frontend/parse.h"

namespace approxcc {

/// Sets `region.hostSource`, or `region.whyNotOnHost`. It extends `reach` by what the source needs to compile.
void addHostSource(Region& region, const Parsed& parsed, const Subject& subject, const Executor& executor,
                   const Interface& interface, Reach& reach);

// gpu_source.cpp
/// Sets `region.gpuSource`, or `region.whyNotOnGpu`.
void addGpuSource(Region& region, const Parsed& parsed, const Subject& subject, const Executor& executor,
                  const Interface& interface, Reach& reach);

// extraction.cpp
/// The includes and the user's declarations that `reach` needs, as plain C++ for the host compiler.
/// It extends `reach` by what those declarations mention in turn.
std::string extractDeclarations(const Parsed& parsed, Reach& reach);

/// `code` inside the namespaces and linkage blocks that hold `scope`.
std::string inNamespacesOf(const DeclContext* scope, std::string code);

} // namespace approxcc
