// The words in which generated code describes a contraction. Its struct, the problem, holds the kernel's arguments,
// `gridDim` and `blockDim`, and these slices of the kernel's code, where a side is Left or Right:
//
//   approxcc_extents()            on the host: the outputs that the original launch covers
//   approxcc_reaches(side, at)    whether a row or a column gets to the reduction; if masked, Both at once
//   approxcc_terms(side, at)      the bounds that this side puts on the reduction
//   approxcc_takes(side, at)      whether a row or a column adds this term, if the side tests terms
//   approxcc_operand(side, at)    an operand's address, or its value
//   approxcc_offset(Both, at)     what the rest adds to the sum, if that is known; see offset.h
//   approxcc_finish(at, sum, out) the rest of the kernel, whose store goes to `out`
#ifndef APPROXCC_MATRIX_PROBLEM_H
#define APPROXCC_MATRIX_PROBLEM_H

#include <string.h>

namespace approxcc {
namespace matrix {

template <class Type> using Same = Type;
template <bool> struct When {};

struct Point {
  int batch, row, column, term;
};

struct Right;

/// The left operand has a line for each row, and the right one for each column.
struct Left {
  using Other = Right;
  static constexpr int kIndex = 0;
  static __device__ __forceinline__ Point at(int batch, int line, int term) { return {batch, line, 0, term}; }
};
struct Right {
  using Other = Left;
  static constexpr int kIndex = 1;
  static __device__ __forceinline__ Point at(int batch, int line, int term) { return {batch, 0, line, term}; }
};
struct Both {};

struct Extents {
  long long batches, rows, columns;
};

/// Leaves room to count a tile past it.
constexpr int kLargestExtent = 0x7fffff00;

__host__ __device__ __forceinline__ int clamped(long long value, int low, int high) {
  return static_cast<int>(value < low ? low : value > high ? high : value);
}

/// From `begin` up to and without `end`.
struct Terms {
  __host__ __device__ __forceinline__ Terms from(long long bound) const {
    return {clamped(bound, begin, kLargestExtent), end};
  }
  __host__ __device__ __forceinline__ Terms below(long long bound) const {
    return {begin, clamped(bound, -kLargestExtent, end)};
  }
  __device__ __forceinline__ Terms within(Terms other) const { return from(other.begin).below(other.end); }

  int begin = -kLargestExtent;
  int end = kLargestExtent;
};

/// How often `for (i = begin; i < end; i += step)` runs.
__host__ __device__ __forceinline__ long long count(long long begin, long long end, long long step = 1) {
  return end > begin ? (end - begin + step - 1) / step : 0;
}

/// Several indices share one role as the digits of a number. `below` is the product of the faster ones' extents.
__device__ __forceinline__ int digit(int number, long long below) {
  // The compiler moves this division out of loops. The estimate is at most one too low.
  const unsigned divisor = static_cast<unsigned>(below), estimate = __umulhi(number, ~0u / divisor);
  return divisor == 1 ? number : static_cast<int>(estimate + (number - estimate * divisor >= divisor));
}
__device__ __forceinline__ int digit(int number, long long below, long long extent) {
  const int upper = digit(number, below);
  return upper - digit(upper, extent) * static_cast<int>(extent);
}

/// Returns the last digit in base `Radix`, and leaves the number without it. It rounds down, since terms may be negative.
template <int Radix> __device__ __forceinline__ int takeDigit(int& number) {
  const int last = (Radix & (Radix - 1)) == 0 ? number & (Radix - 1) : (number % Radix + Radix) % Radix;
  number = (number - last) / Radix;
  return last;
}

/// The direction in which an operand's elements are neighbours in memory.
enum class Order { AlongTerms, AlongLines };

/// `Result` is what `approxcc_operand` returns. A strided operand is an address that moves by the same distance from
/// each term to the next, in every line. An arithmetic one is an address that, like its tests of terms, takes no load,
/// call or loop to compute, and so may be computed for elements that the kernel never gets to. A bounded one's tests
/// say no more than `approxcc_terms` does.
template <class Result, Order Direction, bool IsStrided, bool IsArithmetic, bool TestsTerms,
          bool IsBounded = !TestsTerms>
struct Operand {
  using Source = Result;
  static constexpr bool kIsAlongTerms = Direction == Order::AlongTerms;
  static constexpr bool kIsStrided = IsStrided;
  static constexpr bool kIsArithmetic = IsArithmetic;
  static constexpr bool kTestsTerms = TestsTerms;
  static constexpr bool kIsBounded = IsBounded;
};

/// What an output is made from.
enum class Summation {
  /// One sum of the operands' products.
  Products,
  /// Two such sums, as the parts of a complex number are. They lie in an even column and the next. `approxcc_finish` takes
  /// both in either column, and stores that column's part of the result.
  Pairs,
  /// The sum of the operands' squared differences. No side tests terms.
  Distances,
};

template <class Number> struct Pair {
  __device__ __forceinline__ Pair(Number first = 0, Number second = 0) : first(first), second(second) {}
  Number first, second;
};

/// A masked problem has a test before its reduction that cannot be parted into one of rows and one of columns.
template <class SumType, class StoredType, class LeftOperand, class RightOperand, bool IsMasked,
          Summation Kind = Summation::Products>
struct Form {
  using Sum = SumType;
  using Stored = StoredType;
  static constexpr bool kIsMasked = IsMasked;
  static constexpr Summation kSummation = Kind;
  static constexpr bool kIsPlain = Kind == Summation::Products;
  /// The neighbouring columns whose outputs one thread must finish together.
  static constexpr int kColumnsTogether = Kind == Summation::Pairs ? 2 : 1;
  static LeftOperand operandOf(Left);
  static RightOperand operandOf(Right);
};

template <class Problem> using FormOf = typename Problem::approxcc_form;
template <class Problem> using SumOf = typename FormOf<Problem>::Sum;
template <class Problem> using StoredOf = typename FormOf<Problem>::Stored;
template <class Problem, class Side> using OperandOf = decltype(FormOf<Problem>::operandOf(Side()));

/// Holds back a thread's store. Loads of several outputs can then be in flight at once, and a profile can keep the
/// value without making the store.
template <class Stored> struct Output {
  template <class Value = Stored>
  __device__ __forceinline__ Stored& store(Stored& element, const Value& stored) {
    address = &element;
    isWritten = true;
    return value = stored;
  }
  __device__ __forceinline__ Stored load(const Stored& element) const { return isWritten ? value : element; }
  __device__ __forceinline__ Stored& update(Stored& element) { return store(element, load(element)); }

  Stored* address = nullptr;
  Stored value{};
  bool isWritten = false;
};

/// Holds back the store of a complex number, and in the end passes on one of its two parts.
template <class Complex, class Part> struct PartOutput : Output<Complex> {
  static_assert(sizeof(Complex) == 2 * sizeof(Part), "a complex number holds its parts and nothing else");

  __device__ __forceinline__ PartOutput(Output<Part>& output, int part) : output(output), part(part) {}
  __device__ __forceinline__ ~PartOutput() {
    if (!this->isWritten) return;
    Part parts[2];
    memcpy(parts, static_cast<const void*>(&this->value), sizeof parts);
    output.store(reinterpret_cast<Part*>(this->address)[part], part == 0 ? parts[0] : parts[1]);
  }

  Output<Part>& output;
  const int part;
};

} // namespace matrix
} // namespace approxcc

#endif
