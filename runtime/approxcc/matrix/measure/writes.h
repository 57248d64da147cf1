// Checks that a stated contraction writes the elements that its kernel writes. The kernel is run on a stand-in for the
// output's whole allocation, which is filled first with a huge number, and then with zero for the sake of `+=`.
#ifndef APPROXCC_MATRIX_MEASURE_WRITES_H
#define APPROXCC_MATRIX_MEASURE_WRITES_H

#include "../../discretion.h"
#include "../problem.h"
#include "scratch.h"

namespace approxcc {
namespace matrix {

enum : unsigned char { kIsStated = 1, kIsChanged = 2 };

template <class Stored>
__global__ void markStated(const Place<Stored>* places, Count count, const Stored* first, Count elements,
                           unsigned char* marks, Tally* tally) {
  forEachIndex(count, [&](Count i) {
    if (places[i].address == nullptr) return;
    const auto element = static_cast<Count>(places[i].address - first);
    if (element < elements)
      marks[element] = kIsStated;
    else
      atomicAdd(&tally->unmadeWrites, 1);
  });
}

template <class Stored>
__global__ void markChanged(const Stored* standIn, Count elements, int byte, unsigned char* marks) {
  forEachIndex(elements, [&](Count i) {
    for (unsigned j = 0; j < sizeof(Stored); ++j)
      if (reinterpret_cast<const unsigned char*>(standIn + i)[j] != byte) marks[i] |= kIsChanged;
  });
}

/// A kernel that adds to its output leaves it as it was wherever a sum is zero.
template <bool AddsToOutput>
__global__ void countMarks(const unsigned char* marks, Count elements, Tally* tally) {
  forEachIndex(elements, [&](Count i) {
    if (marks[i] == kIsChanged) atomicAdd(&tally->unstatedWrites, 1);
    if (marks[i] == kIsStated && !AddsToOutput) atomicAdd(&tally->unmadeWrites, 1);
  });
}

template <class Type> void redirect(Type* const& pointer, size_t distance) {
  const_cast<Type*&>(pointer) = reinterpret_cast<Type*>(reinterpret_cast<size_t>(pointer) + distance);
}

template <class Problem, class RunExact>
void checkWrites(Problem problem, RunExact runExact, const Place<StoredOf<Problem>>* places, Count count,
                 Tally* tally, Scratch& scratch) {
  using Stored = StoredOf<Problem>;
  static auto* const getRange = driverFunction<int(Count*, size_t*, Count)>("cuMemGetAddressRange");
  Count base = 0;
  size_t size = 0;
  if (getRange == nullptr ||
      getRange(&base, &size, reinterpret_cast<Count>(problem.approxcc_arrays().output)) != 0) {
    scratch.failure = "its output lies in no allocation that CUDA knows";
    return;
  }
  const Count elements = size / sizeof(Stored);
  const Stored* const standIn = scratch.zeros<Stored>(elements + 1);
  unsigned char* const marks = scratch.zeros<unsigned char>(elements + 1);
  scratch.walk(markStated<Stored>, count, dim3(), places, count, reinterpret_cast<const Stored*>(base),
               elements, marks, tally);
  problem.approxcc_redirect(reinterpret_cast<size_t>(standIn) - base);
  for (int pass = 0; pass < 2; ++pass) {
    const int byte = pass == 0 ? 0x71 : 0;
    scratch.fill(const_cast<Stored*>(standIn), byte, size);
    scratch.launch([&] { return runExact(problem); });
    scratch.walk(markChanged<Stored>, elements, dim3(), standIn, elements, byte, marks);
  }
  scratch.walk(countMarks<Problem::approxcc_readsOutput>, elements, dim3(), marks, elements, tally);
}

} // namespace matrix
} // namespace approxcc

#endif
