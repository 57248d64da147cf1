// Checks a stated contraction at one launch of a shape that no profile saw. The kernel and the statement each run on a stand-in
// for the output's allocation: on zeros, which compares their values, and on huge numbers, which compares what they leave alone
// and what they make of the old contents. The program's memory is only read.
#ifndef APPROXCC_MATRIX_CHECK_REHEARSAL_H
#define APPROXCC_MATRIX_CHECK_REHEARSAL_H

#include "../../values.h"
#include "../guard.h"
#include "../workspace.h"
#include "ranges.h"
#include "stand_in.h"

#ifdef APPROXCC_FILLS_KERNELS
#include "../slices.h"
#endif

namespace approxcc {
namespace matrix {

struct Findings {
  /// The bits of doubles, which are ordered as they are.
  unsigned long long largestOutput, largestDifference;
  /// Past the last address of the output, and of each operand.
  unsigned long long ends[3];
  bool hasStrayed, hasSum;
};

#ifdef APPROXCC_FILLS_KERNELS
template <class Value> __device__ unsigned long long endOf(Value) { return 0; }
template <class Number> __device__ unsigned long long endOf(const Number* address) {
  return reinterpret_cast<size_t>(address + 1);
}

__device__ inline void raise(unsigned long long& largest, unsigned long long value) {
  if (value > largest) atomicMax(&largest, value);
}
#endif

/// On huge numbers the sums do not show, so they are left out.
template <class Guarded>
__global__ void runStatement(const Guarded problem, Extents extents, Range standIn, bool makesSums,
                             Findings* findings) {
#ifdef APPROXCC_FILLS_KERNELS
  forEachIndex(extents.batches * extents.rows * extents.columns, [&](Count i) {
    Point at = pointOf(i, extents);
    SumOf<Guarded> sum = 0;
    unsigned long long ends[3] = {};
    if (makesSums && matrix::reaches(problem, at)) {
      const Terms terms = problem.approxcc_terms(Left(), at).within(problem.approxcc_terms(Right(), at));
#pragma unroll 1
      for (at.term = terms.begin; at.term < terms.end; ++at.term) {
        if (!matrix::takes<Left>(problem, at) || !matrix::takes<Right>(problem, at)) continue;
        const auto left = problem.approxcc_operand(Left(), at);
        const auto right = problem.approxcc_operand(Right(), at);
        ends[1] = ::ullmax(ends[1], matrix::endOf(left)), ends[2] = ::ullmax(ends[2], matrix::endOf(right));
        sum += matrix::exactTerm<Guarded>(static_cast<SumOf<Guarded>>(matrix::loaded(left)),
                                          static_cast<SumOf<Guarded>>(matrix::loaded(right)));
      }
    }
    Output<StoredOf<Guarded>> result;
    problem.approxcc_finish(pointOf(i, extents), sum, result);
    if (sum != 0 && isfinite(sum)) findings->hasSum = true;
    if (!result.isWritten) return;
    if (standIn.holds(result.address, sizeof result.value))
      *result.address = result.value;
    else
      findings->hasStrayed = true;
    ends[0] = matrix::endOf(const_cast<const StoredOf<Guarded>*>(result.address));
    for (int array = 0; array < 3; ++array) raise(findings->ends[array], ends[array]);
  });
#endif
}

template <class Stored>
__global__ void compareStandIns(const Stored* ofKernel, const Stored* ofStatement, Count elements,
                                bool isHuge, Findings* findings) {
#ifdef APPROXCC_FILLS_KERNELS
  double largest = 0, difference = 0;
  forEachIndex(elements, [&](Count i) {
    const double exact = valueOf(ofKernel[i]), stated = valueOf(ofStatement[i]);
    if (!isfinite(exact)) return;
    if (!isHuge) largest = fmax(largest, fabs(exact));
    // Beyond the rounding of such large numbers, and the sum that was left out.
    const double slack = isHuge ? fabs(exact) / 64 + __longlong_as_double(findings->largestOutput) * 2 : 0;
    difference =
        fmax(difference, isnan(stated) ? __longlong_as_double(0x7ffll << 52) : fabs(stated - exact) - slack);
  });
  raise(findings->largestOutput, __double_as_longlong(largest));
  raise(findings->largestDifference, __double_as_longlong(difference));
#endif
}

enum class Verdict { Unknown, Holds, Fails };

/// It waits for the stream. `tolerance` is a share of the largest output.
template <class Guarded, class Problem>
Verdict rehearse(const Problem& problem, typename Problem::approxcc_kernel* kernel, const Launch& launch,
                 Ranges ranges, double tolerance, Spans& spans) {
  using Stored = StoredOf<Problem>;
  const Extents extents = problem.approxcc_extents();
  const cudaStream_t stream = launch.stream;
  if (!canTile(extents) || isCaptured(stream)) return Verdict::Unknown;
  const InternalCallScope internalCalls;
  const Range original = allocationOf(problem.approxcc_arrays().output);
  const Count elements = original.bytes / sizeof(Stored);
  Findings *findings = nullptr, found = {};
  Stored* standIns[2] = {};
  char* blank = nullptr;
  const auto carve = [&](void* memory) {
    Carver carver{memory};
    findings = carver.take<Findings>(1), blank = carver.take<char>(Ranges::kBlankBytes);
    for (Stored*& standIn : standIns) standIn = carver.take<Stored>(static_cast<long long>(elements));
    return carver.bytes;
  };
  const Workspace workspace(carve(nullptr), stream);
  if (elements == 0 || workspace.memory == nullptr) return Verdict::Unknown;
  carve(workspace.memory);

  Problem ofKernel = problem, ofStatement = problem;
  const Range standIn = {reinterpret_cast<size_t>(standIns[1]), elements * sizeof(Stored)};
  ofKernel.approxcc_redirect(reinterpret_cast<size_t>(standIns[0]) - original.begin);
  ofStatement.approxcc_redirect(standIn.begin - original.begin);
  ranges.add(standIn);
  ranges.hasStrayed = &findings->hasStrayed, ranges.blank = blank;
  const Guarded guarded(ofStatement, ranges);
  bool hasRun = succeeded(cudaMemsetAsync(
      findings, 0, reinterpret_cast<char*>(standIns[0]) - reinterpret_cast<char*>(findings), stream));
  for (int pass = 0; pass < 2; ++pass) {
    const bool isHuge = pass == 1;
    for (Stored* one : standIns)
      hasRun = hasRun && matrix::walk(fillOld<Stored>, elements, dim3(), stream, one, elements, isHuge);
    hasRun = hasRun && ofKernel.approxcc_runExactly(kernel, launch) &&
             matrix::walk(runStatement<Guarded>, extents.batches * extents.rows * extents.columns, dim3(),
                          stream, guarded, extents, standIn, !isHuge, findings) &&
             matrix::walk(compareStandIns<Stored>, elements, dim3(), stream, standIns[0], standIns[1],
                          elements, isHuge, findings);
  }
  if (!hasRun ||
      !succeeded(cudaMemcpyAsync(&found, findings, sizeof found, cudaMemcpyDeviceToHost, stream)) ||
      !succeeded(cudaStreamSynchronize(stream)))
    return Verdict::Unknown;

  double largest[2];
  memcpy(largest, &found, sizeof largest);
  if (found.hasStrayed || largest[1] > tolerance * largest[0]) return Verdict::Fails;
  const Arrays arrays = ofStatement.approxcc_arrays();
  spans = {bytesFrom(arrays.output, found.ends[0]), bytesFrom(arrays.left, found.ends[1]),
           bytesFrom(arrays.right, found.ends[2])};
  return found.hasSum && largest[0] > 0 ? Verdict::Holds : Verdict::Unknown;
}

} // namespace matrix
} // namespace approxcc

#endif
