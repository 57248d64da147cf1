// The device side of the recorder. docs/profiling.md describes what it keeps. A recorded region reads:
//
//   for (auto call = record<Region>(inputs(a, b), &out); call.pending(); call.finish()) STATEMENT
#ifndef APPROXCC_RECORD_H
#define APPROXCC_RECORD_H

#include "record/shard.h"
#include "values.h"

namespace approxcc {
namespace recording {

__device__ __forceinline__ Word bitsOf(double value) {
  return static_cast<Word>(__double_as_longlong(value));
}

/// Values of mixed types, kept in their own so that a float takes one register while the region runs.
template <class... Types> struct List {
  __device__ __forceinline__ void copyTo(Word*) const {}
};

template <class Input> __device__ __forceinline__ Word cellOf(Input input) {
  return bitsOf(static_cast<double>(input));
}

template <class Output> __device__ __forceinline__ Word cellOf(Output* output) {
  return output == nullptr ? kUnwrittenBits : bitsOf(::approxcc::valueOf(*output));
}

template <class First, class... Rest> struct List<First, Rest...> {
  __device__ __forceinline__ explicit List(First first, Rest... rest) : first(first), rest{rest...} {}

  __device__ __forceinline__ void copyTo(Word* cells) const {
    *cells = cellOf(first);
    rest.copyTo(cells + 1);
  }

  First first;
  List<Rest...> rest;
};

template <class Region, class Inputs, class Outputs> class Call {
public:
  __device__ __forceinline__ Call(Inputs inputs, Outputs outputs) : inputs(inputs), outputs(outputs) {}

  __device__ __forceinline__ bool pending() const { return isPending; }

  __device__ __forceinline__ void finish() {
    Word row[Region::kWidth];
    inputs.copyTo(row);
    outputs.copyTo(row + Region::kInputs);
    addCall<Region::kInputs>(Region::kKey, row);
    isPending = false;
  }

private:
  Inputs inputs;
  Outputs outputs;
  bool isPending = true;
};

/// The base of the type that generated code defines for each region.
template <Word Hash, unsigned Inputs, unsigned Outputs> struct Region {
  static constexpr Word kKey = keyOf(Hash, Inputs, Outputs);
  static constexpr unsigned kInputs = Inputs;
  static constexpr unsigned kWidth = Inputs + Outputs;
};

} // namespace recording

template <class... Values> __device__ __forceinline__ recording::List<Values...> inputs(Values... values) {
  return recording::List<Values...>{values...};
}

/// A null output is one that this call does not write.
template <class Region, class Inputs, class... Outputs>
__device__ __forceinline__ recording::Call<Region, Inputs, recording::List<Outputs*...>>
record(Inputs values, Outputs*... outputs) {
  return {values, recording::List<Outputs*...>{outputs...}};
}

} // namespace approxcc

#endif
