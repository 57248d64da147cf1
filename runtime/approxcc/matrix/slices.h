// Calls the slices that only some problems have, and computes one output as the original kernel does.
#ifndef APPROXCC_MATRIX_SLICES_H
#define APPROXCC_MATRIX_SLICES_H

#include "arithmetic.h"
#include "problem.h"

namespace approxcc {
namespace matrix {

template <class First, class Second> First either(When<true>);
template <class First, class Second> Second either(When<false>);
template <bool IsFirst, class First, class Second>
using Either = decltype(either<First, Second>(When<IsFirst>()));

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

/// Every `stride`th term of an output that reaches the reduction, in the kernel's own type.
template <class Problem>
__device__ __forceinline__ SumOf<Problem> exactSum(const Problem& problem, Point at, int first, int stride) {
  using Sum = SumOf<Problem>;
  const Terms terms = problem.approxcc_terms(Left(), at).within(problem.approxcc_terms(Right(), at));
  Sum sum = 0;
#pragma unroll 4
  for (at.term = terms.begin + first; at.term < terms.end; at.term += stride)
    if (matrix::takes<Left>(problem, at) && matrix::takes<Right>(problem, at))
      sum += static_cast<Sum>(matrix::loaded(problem.approxcc_operand(Left(), at))) *
             static_cast<Sum>(matrix::loaded(problem.approxcc_operand(Right(), at)));
  return sum;
}

} // namespace matrix
} // namespace approxcc

#endif
