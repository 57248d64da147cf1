// A call's inputs, and the addresses of its outputs, while its exact code runs.
#ifndef APPROXCC_RECORD_LIST_H
#define APPROXCC_RECORD_LIST_H

#include "../protocol/recording.h"
#include "../values.h"

namespace approxcc {
namespace recording {

__device__ __forceinline__ Word bitsOf(double value) {
  return static_cast<Word>(__double_as_longlong(value));
}

/// Values of mixed types, kept in their own so that a float takes one register while the region runs.
template <class... Types> struct List {
  __device__ __forceinline__ void copyTo(Word*) const {}

  /// Calls `Function::call` with `before`, and then the values.
  template <class Function, class... Before> __device__ __forceinline__ void passTo(Before... before) const {
    Function::call(before...);
  }
};

template <class Input> __device__ __forceinline__ Word cellOf(Input input) {
  return bitsOf(static_cast<double>(input));
}

/// An input that the region reads only under a condition. Otherwise its value is the network's placeholder.
template <class Input> struct Conditional {
  __device__ __forceinline__ constexpr operator Input() const { return value; }

  bool isRead;
  Input value;
};

template <class Input> __device__ __forceinline__ Word cellOf(Conditional<Input> input) {
  return input.isRead ? cellOf(input.value) : kUnwrittenBits;
}

template <class Output> __device__ __forceinline__ Word cellOf(Output* output) {
  return output == nullptr ? kUnwrittenBits : bitsOf(::approxcc::valueOf(*output));
}

template <class First, class... Rest> struct List<First, Rest...> {
  __device__ __forceinline__ constexpr explicit List(First first, Rest... rest)
      : first(first), rest{rest...} {}

  __device__ __forceinline__ void copyTo(Word* cells) const {
    *cells = cellOf(first);
    rest.copyTo(cells + 1);
  }

  template <class Function, class... Before> __device__ __forceinline__ void passTo(Before... before) const {
    rest.template passTo<Function>(before..., first);
  }

  First first;
  List<Rest...> rest;
};

} // namespace recording

template <class Input>
__device__ __forceinline__ constexpr recording::Conditional<Input> readIf(bool isRead, Input value) {
  return {isRead, value};
}

template <class... Values>
__device__ __forceinline__ constexpr recording::List<Values...> inputs(Values... values) {
  return recording::List<Values...>{values...};
}

} // namespace approxcc

#endif
