// Calls the slices that only some problems have, and computes one output as the original kernel does.
#ifndef APPROXCC_MATRIX_SLICES_H
#define APPROXCC_MATRIX_SLICES_H

#include "arithmetic.h"
#include "problem.h"

#include <type_traits>

namespace approxcc {
namespace matrix {

template <bool IsFirst, class First, class Second> using Either = std::conditional_t<IsFirst, First, Second>;

template <class Problem>
__device__ __forceinline__ bool reaches(const Problem& problem, Point at, When<true>) {
  return problem.approxcc_reaches(Both(), at);
}
template <class Problem>
__device__ __forceinline__ bool reaches(const Problem& problem, Point at, When<false>) {
  return problem.approxcc_reaches(Left(), at) && problem.approxcc_reaches(Right(), at);
}
template <class Problem> __device__ __forceinline__ bool reaches(const Problem& problem, Point at) {
  return matrix::reaches(problem, at, When<FormOf<Problem>::kIsMasked>());
}

template <class Side, class Problem>
__device__ __forceinline__ bool takes(const Problem& problem, Point at, When<true>) {
  return problem.approxcc_takes(Side(), at);
}
template <class Side, class Problem>
__device__ __forceinline__ bool takes(const Problem&, Point, When<false>) {
  return true;
}
template <class Side, class Problem> __device__ __forceinline__ bool takes(const Problem& problem, Point at) {
  return matrix::takes<Side>(problem, at, When<OperandOf<Problem, Side>::kTestsTerms>());
}

template <class Number> __device__ __forceinline__ Number loaded(Number value) { return value; }
template <class Number> __device__ __forceinline__ auto loaded(const Number* address) {
  return matrix::plain(*address);
}

template <class Side, class Problem>
__device__ __forceinline__ SumOf<Problem> operandAt(const Problem& problem, Point at) {
  return static_cast<SumOf<Problem>>(matrix::loaded(problem.approxcc_operand(Side(), at)));
}

template <class Problem>
__device__ __forceinline__ SumOf<Problem> exactTerm(SumOf<Problem> left, SumOf<Problem> right) {
  return FormOf<Problem>::kSummation == Summation::Distances ? (left - right) * (left - right) : left * right;
}

/// Every `stride`th term of an output that reaches the reduction, in the kernel's own type.
template <class Problem>
__device__ __forceinline__ SumOf<Problem> exactSum(const Problem& problem, Point at, int first, int stride) {
  using Sum = SumOf<Problem>;
  const Terms terms = problem.approxcc_terms(Left(), at).within(problem.approxcc_terms(Right(), at));
  Sum sum = 0;
#pragma unroll 4
  for (at.term = terms.begin + first; at.term < terms.end; at.term += stride)
    if (matrix::takes<Left>(problem, at) && matrix::takes<Right>(problem, at)) {
      const Sum left = matrix::operandAt<Left>(problem, at), right = matrix::operandAt<Right>(problem, at);
      sum += matrix::exactTerm<Problem>(left, right);
    }
  return sum;
}

/// What `approxcc_finish` takes.
template <class Problem>
using TotalOf = Either<FormOf<Problem>::kSummation == Summation::Pairs, Pair<SumOf<Problem>>, SumOf<Problem>>;

/// As `exactSum`. A pair's point is that of its even column.
template <class Problem>
__device__ __forceinline__ void sumExactly(const Problem& problem, Point at, int first, int stride,
                                           SumOf<Problem>& total) {
  total = matrix::exactSum(problem, at, first, stride);
}
template <class Problem>
__device__ __forceinline__ void sumExactly(const Problem& problem, Point at, int first, int stride,
                                           Pair<SumOf<Problem>>& total) {
  total.first = matrix::exactSum(problem, at, first, stride);
  ++at.column;
  total.second = matrix::exactSum(problem, at, first, stride);
}

/// Finishes an output, or both of a pair. Each part may read what the other held, so neither is stored before both are made.
template <class Problem, class Sink>
__device__ __forceinline__ void finishOutputs(const Problem& problem, Point at, TotalOf<Problem> total,
                                              Sink& sink) {
  constexpr int kCount = FormOf<Problem>::kColumnsTogether;
  // It is a multiple already. Saying so lets the compiler share the work of the parts.
  const int first = at.column & -kCount;
  Output<StoredOf<Problem>> results[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    problem.approxcc_finish({at.batch, at.row, first | i, 0}, total, results[i]);
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    if (results[i].isWritten) sink.take(Point{at.batch, at.row, first | i, 0}, results[i]);
}

} // namespace matrix
} // namespace approxcc

#endif
