#pragma once

#include "analysis/frontend/parse.h"
#include "ir/deferral.h"

// A deferred launch abandons an item at a region that the network cannot answer, and a second kernel runs that item again
// from its start. So all that the item did before the region happens twice, and the rest happens later than in its
// neighbours.
//
// The invariant: neither can be observed. Threads do not work together, and each store before the region is one that a
// replay repeats with the same value, because the item has not read that memory and no region's result steers it.
// `traceItem` lists an item's accesses in order, with addresses as polynomials in the thread's indices. `LaunchChecks`
// proves them apart, or leaves that to a test of the launch's arguments.
//
//     call[i] = f(x[i]);  put[i] = g(x[i]);    defers both, in launches where `call` and `x` do not overlap
//     sum[i] += f(x[i]);  put[i] = g(x[i]);    defers only `f`: a replay for `g` would add to `sum[i]` again
namespace approxcc {

/// A source's regions, and the code that each marks.
struct MarkedSource {
  const Parsed& parsed;
  const std::vector<Region>& regions;
  const std::vector<Subject>& subjects;
};

/// Works out whether, and how, the kernel's items can be abandoned at a region and replayed later.
std::shared_ptr<const Deferral> describeDeferral(const MarkedSource& source, const Kernel& kernel,
                                                 const std::vector<const FunctionDecl*>& instantiations);

} // namespace approxcc
