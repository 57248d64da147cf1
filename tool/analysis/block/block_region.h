#pragma once

#include "analysis/call/interface.h"
#include "analysis/frontend/call_sites.h"

// A region that a whole block computes: its threads get the same inputs, work together through barriers and through
// shared memory that nothing else uses, and leave a result in one of them or in all. So its outputs are a function of
// those inputs and of the block's shape, which a model can learn like any other.
namespace approxcc {

// scope.cpp
/// `callees` are those that the region runs.
BlockScope blockScopeOf(const Subject& subject, const CallSites& sites,
                        llvm::ArrayRef<const FunctionDecl*> callees);
/// The size, along each axis, of every launch in this source that reaches the region, if they all have one.
std::optional<std::array<std::int64_t, 3>> launchedShape(const Parsed& parsed, const Subject& subject);

// block_site.cpp
/// Makes the block's shape an input, after the run. Returns what the axes that the region does not read must meet.
std::vector<std::string> readShape(Executor& executor);
/// Adds to the trace's causes whatever keeps the block from acting as one.
BlockSite blockSiteOf(const Subject& subject, const CallSites& sites, Executor& executor,
                      const Interface& interface);

} // namespace approxcc
