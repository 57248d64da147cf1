// A matrix region's tiled kernel and its launch. docs/internals/matrices.md describes it, and matrix/problem.h what generated
// code supplies.
#ifndef APPROXCC_MATRIX_H
#define APPROXCC_MATRIX_H

#include "launch.h"
#include "matrix/check/shapes.h"
#include "matrix/tiling.h"
#include "matrix/workspace.h"
#include "protocol/matrix_costs.h"
#include "registry/launch_scope.h"
#include "values.h"

#ifdef APPROXCC_FILLS_KERNELS
#include "matrix/block.h"
#endif

namespace approxcc {
namespace matrix {

/// Where an ordinary build's results go. A profile has another sink, which measures.
struct Commit {
  static constexpr bool kMeasures = false;
  template <class Stored> __device__ __forceinline__ void take(Point, const Output<Stored>& output) {
    *output.address = output.value;
  }
  template <class Side, class Source> __device__ __forceinline__ void noteRead(Side, Source) {}
  __device__ __forceinline__ void noteTerms(int) {}
  __device__ __forceinline__ void noteRedo() {}
  template <class Census> __device__ __forceinline__ float smallestUncancelled(const Census& census) {
    return census.cancels(cancellation) ? cancellation.share * census.operandSize : 0;
  }
  __device__ __forceinline__ void finish() {}

  Cancellation cancellation;
};

template <class Problem, Precision Rounding, class Tile, class Sink>
__global__ void __launch_bounds__(Tile::kThreads, Tile::kBlocksPerMultiprocessor)
    tiled(const Problem problem, const Tiling tiling, Sink sink) {
#ifdef APPROXCC_FILLS_KERNELS
  using Work = Block<Problem, Tile, Rounding, Sink>;
  __shared__ typename Work::Shared shared;
  const Window window = {static_cast<int>(blockIdx.y),
                         static_cast<int>(blockIdx.x / tiling.tilesAcross) * Tile::kRows,
                         static_cast<int>(blockIdx.x % tiling.tilesAcross) * Tile::kColumns,
                         tiling.rows,
                         tiling.columns,
                         tiling.stages};
  Work::run(problem, window, tiling.parts, shared, sink);
  sink.finish();
#endif
}

template <class Problem>
auto termsOf(const Problem* problem) -> decltype(problem->approxcc_fixedTerms(), 0ll) {
  const Terms terms = problem->approxcc_fixedTerms();
  return count(terms.begin, terms.end);
}
/// Where the host cannot tell how many there are.
inline long long termsOf(const void*) { return 0; }

template <class Problem> Job jobOf(const Problem& problem, Extents extents, const KernelLimits& limits) {
  return {extents.batches, extents.rows, extents.columns, matrix::termsOf(&problem),
          limits.multiprocessors > 0 ? limits.multiprocessors : 1};
}

template <Precision Rounding, class Tile, class Problem>
bool isTooSmall(const Problem& problem, SmallLaunches small) {
  const Extents extents = problem.approxcc_extents();
  return canTile(extents) &&
         small.areBetterExact(matrix::jobOf(problem, extents, {}), Tile::size(), Rounding);
}

/// The extents pass `canTile`.
template <Precision Rounding, class Tile, class Problem, class Sink>
bool launchTiles(const Problem& problem, Extents extents, cudaStream_t stream, Sink sink) {
  using Layout = Ring<Problem, Rounding, Tile>;
  const auto kernel = tiled<Problem, Rounding, Tile, Sink>;
  const KernelLimits limits = limitsOf(kernel);
  const auto across = static_cast<unsigned>(count(0, extents.columns, Tile::kColumns));
  const dim3 grid(across * static_cast<unsigned>(count(0, extents.rows, Tile::kRows)),
                  static_cast<unsigned>(extents.batches));
  const long long tiles = extents.batches * grid.x;
  const int stages = Sink::kMeasures ? 0 : stagesFor<Layout, Tile>(limits, tiles);
  const auto start = [&](Parts parts) {
    const Tiling tiling = {static_cast<int>(extents.rows), static_cast<int>(extents.columns), across, stages,
                           parts};
    const Launch launch = {dim3(grid.x, grid.y, parts.areGathered ? 1 : parts.count), dim3(Tile::kThreads),
                           Layout::bytesFor(stages), stream};
    return ::approxcc::tryLargeLaunch(kernel, launch, problem, tiling, sink);
  };
  const int parts = matrix::jobOf(problem, extents, limits).partsOf(Tile::size());
  if (Tile::kSplits && parts > 1) {
    const Workspace workspace(sizeof(float) * Parts::floatsOfEach<Tile>() * tiles * parts, stream);
    float* const memory = static_cast<float*>(workspace.memory);
    if (memory != nullptr) {
      const launches::Scope asOneLaunch(stream);
      return start({parts, false, memory}) && start({parts, true, memory});
    }
  }
  return start({1, false, nullptr});
}

template <Precision Rounding, class Tile, class Problem>
bool launch(const Problem& problem, Cancellation cancellation, cudaStream_t stream) {
  const Extents extents = problem.approxcc_extents();
  return canTile(extents) &&
         matrix::launchTiles<Rounding, Tile>(problem, extents, stream, Commit{cancellation});
}

/// With the tile that is expected to be faster for this launch.
template <Precision Rounding, class Tile, class Other, class Problem>
bool launchEither(const Problem& problem, Cancellation cancellation, cudaStream_t stream) {
  const Extents extents = problem.approxcc_extents();
  if (!canTile(extents)) return false;
  // This loads both kernels, so that a program's warm-up covers them.
  limitsOf(tiled<Problem, Rounding, Other, Commit>);
  const Job job = matrix::jobOf(problem, extents, limitsOf(tiled<Problem, Rounding, Tile, Commit>));
  return job.microsecondsOf(Other::size(), Rounding) < job.microsecondsOf(Tile::size(), Rounding)
             ? matrix::launch<Rounding, Other>(problem, cancellation, stream)
             : matrix::launch<Rounding, Tile>(problem, cancellation, stream);
}

template <class Problem, class... Arguments>
bool attempt(const Launch& launch, typename Problem::approxcc_kernel* original,
             const Arguments&... arguments) {
  return launch.isPlain(original) &&
         Problem{arguments..., launch.grid, launch.block}.approxcc_launch(original, launch);
}

struct AnyKernel {
  template <class Kernel> AnyKernel(Kernel*) {}
};

/// In a template's other instantiations, whose parameters have other types.
template <class Problem, class... Arguments>
bool attempt(const Launch&, const AnyKernel&, const Arguments&...) {
  return false;
}

} // namespace matrix
} // namespace approxcc

#endif
