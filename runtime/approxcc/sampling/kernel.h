// Runs a region on the GPU, one call for each row of inputs. A worker is a thread, or a block for a block's region.
#ifndef APPROXCC_SAMPLING_KERNEL_H
#define APPROXCC_SAMPLING_KERNEL_H

#include "../block.h"
#include "placement.h"

namespace approxcc {
namespace sampling {

/// What a region needs around it.
struct Needs {
  unsigned inputs, outputs;
  /// One for each pointer that it follows.
  unsigned arenas;
  /// For each thread's objects and arrays.
  size_t ownBytes;
  /// The score of a placement that meets all its conditions.
  int conditions;
  /// It reads or writes a global variable, so one worker runs at a time.
  bool isSerial;
  bool isOfBlock;
  /// Which inputs are `blockDim.x`, `y` and `z`, or -1.
  int shapeInputs[3];
  bool usesUnsizedShared;
  /// It loads as `__ldg` does, which need not see a store of the same launch.
  bool loadsPastStores;

  __host__ __device__ unsigned sizeAlong(int axis, const double* row) const {
    return shapeInputs[axis] < 0 ? 1 : static_cast<unsigned>(row[shapeInputs[axis]]);
  }
};

struct Job {
  Needs needs;
  const double* inputs;
  double* outputs;
  /// A launch serves the rows from `firstRow` up to `endRow`.
  size_t firstRow, endRow;
  /// Of each row's placement.
  int* scores;
  /// Then each row tries another seed, from `seed` up, with the first inputs.
  bool isSearch;
  /// Otherwise the inputs are only placed.
  bool runsRegion;
  unsigned seed;
  char* memory;
  /// How far an index may lead from a pointer, in bytes.
  size_t reach;
  unsigned workers, threadsOfWorker;

  __host__ __device__ size_t bytesOfWorker() const {
    return needs.arenas * 2 * reach + threadsOfWorker * needs.ownBytes;
  }
};

/// One thread's view of one row.
class Call {
public:
  __device__ Call(const Job& job, unsigned worker, unsigned thread, size_t row)
      : placement(job.isSearch ? job.seed + static_cast<unsigned>(row) : job.seed),
        inputs(job.inputs + (job.isSearch ? 0 : row * job.needs.inputs)),
        outputs(job.outputs + row * job.needs.outputs), job(job),
        memory(job.memory + worker * job.bytesOfWorker()),
        own(memory + job.needs.arenas * 2 * job.reach + thread * job.needs.ownBytes) {}

  /// Room for an object whose constructor must not run.
  template <class Type> __device__ Type& blank(size_t offset) const {
    return *reinterpret_cast<Type*>(own + offset);
  }
  __device__ void* arena(unsigned number) const { return memory + (2 * number + 1) * job.reach; }

  template <class Type> __device__ bool owns(const Type& target) {
    placement.requireWithin(target, memory, job.bytesOfWorker());
    return placement.valid();
  }

  /// Ends the placing, and says whether the region is to run.
  __device__ bool start() const {
    if (job.needs.isOfBlock) __syncthreads();
    return job.runsRegion && placement.valid();
  }

  Placement placement;
  const double* const inputs;
  double* const outputs;

private:
  const Job& job;
  char* const memory;
  char* const own;
};

template <class Probe> __global__ void serve(const Job job) {
  const Needs& needs = job.needs;
  const unsigned thread =
      needs.isOfBlock ? threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z) : 0;
  const unsigned worker = needs.isOfBlock ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;
  for (size_t row = job.firstRow + worker; worker < job.workers && row < job.endRow; row += job.workers) {
    Call call(job, worker, thread, row);
    if (needs.isOfBlock &&
        (needs.sizeAlong(0, call.inputs) != blockDim.x || needs.sizeAlong(1, call.inputs) != blockDim.y ||
         needs.sizeAlong(2, call.inputs) != blockDim.z))
      continue;
    call.blank<Probe>(0).approxcc_run(call);
    if (thread == 0) job.scores[row] = call.placement.score();
    if (needs.isOfBlock) __syncthreads();
  }
}

} // namespace sampling
} // namespace approxcc

#endif
