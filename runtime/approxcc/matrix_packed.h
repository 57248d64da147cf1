// A matrix region's second schedule: pack the operands, multiply them with cuBLASLt, and run the epilogue on the sums.
// docs/internals/matrices.md describes it. Its problem has no mask and no test of terms, and tells the host its terms:
// `approxcc_fixedTerms()`.
#ifndef APPROXCC_MATRIX_PACKED_H
#define APPROXCC_MATRIX_PACKED_H

#include "matrix.h"
#include "matrix/packed/kernels.h"
#include "matrix/packed/library.h"
#include "matrix/workspace.h"
#include "registry/launch_scope.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace matrix {
namespace packed {

inline long long roundedUp(long long number, long long multiple) {
  return count(0, number, multiple) * multiple;
}

/// How many times faster than the fused tile a launch is expected to be on an H100, or in fp64 than the user's kernel. A
/// profile finds from which merit on packing pays.
inline double meritOf(Precision precision, Extents extents, Terms range) {
  // In microseconds, and in products and bytes for each.
  constexpr double kOneLaunch = 3, kAllLaunches = 14, kBytes = 2.8e6;
  const bool isDouble = precision == Precision::Fp64, isSplit = precision == Precision::Split;
  const double ofRival = isDouble  ? 3e6
                         : isSplit ? 6e7
                                   : 1e8,
               ofLibrary = isDouble  ? 3e7
                           : isSplit ? 1.2e8
                                     : 3.6e8;
  const double batches = static_cast<double>(extents.batches),
               terms = static_cast<double>(count(range.begin, range.end));
  const double outputs = batches * static_cast<double>(extents.rows * extents.columns);
  const double elements = batches * static_cast<double>(extents.rows + extents.columns) * terms;
  const double moving = (isDouble ? 8 : 4) * (elements + outputs) / kBytes;
  return (kOneLaunch + outputs * terms / ofRival + moving / 2) /
         (kAllLaunches + outputs * terms / ofLibrary + 2 * moving);
}

/// APPROXCC_PACK=1 packs every launch, and 0 none.
inline bool isWanted(double merit, double leastMerit) {
  static const long long kAskedFor = deferred::setting("APPROXCC_PACK");
  return kAskedFor < 0 ? merit >= leastMerit : kAskedFor != 0;
}

template <class Problem, class Number> class Run {
  using Made = typename Summed<Number>::Type;
  static constexpr bool kIsDouble = sizeof(Number) == sizeof(double);
  static constexpr bool kIsLeftAlongTerms = OperandOf<Problem, Left>::kIsAlongTerms;
  static constexpr bool kIsRightAlongTerms = OperandOf<Problem, Right>::kIsAlongTerms;

public:
  Run(const Problem& problem, bool isSplit, cudaStream_t stream) : problem(problem), stream(stream) {
    operands.isSplit = isSplit;
  }

  /// False if no output was touched.
  template <class Sink> bool start(Sink sink) {
    if (!setSizes()) return false;
    const Workspace workspace(carve(nullptr), stream);
    if (workspace.memory == nullptr) return false;
    carve(workspace.memory);
    if (launches::observer() != nullptr) loadLibrarysKernel();
    const launches::Scope scope(stream);
    if (!pack(When<kIsDouble>())) return false;
    // After the first slab nothing can take this launch's place. A launch that fails then leaves a lasting error.
    const Panel& left = operands.panels[0];
    for (int batch = 0; batch < left.batches; batch += largest.batches)
      for (int row = 0; row < left.paddedLines; row += largest.rows) {
        const Slab slab = {batch, least(largest.batches, left.batches - batch), row,
                           least(largest.rows, left.paddedLines - row), largest.sums};
        const dim3 grid(slab.rows / 32 * (operands.panels[1].paddedLines / kLineMultiple), slab.batches);
        if (!multiply(slab) || !tryLaunch(finishSums<Problem, Made, Sink>, grid, dim3(kLineMultiple), 0,
                                          stream, problem, operands, slab, sink))
          return batch + row != 0;
      }
    return true;
  }

private:
  static int least(long long one, long long other) { return static_cast<int>(one < other ? one : other); }

  /// The size of the fewest equal shares of `whole` that are at most `most`, or else 1.
  static int shareOf(long long whole, long long most) {
    return static_cast<int>(count(0, whole, count(0, whole, most > 1 ? most : 1)));
  }

  bool setSizes() {
    constexpr long long kSlabBytes = 64 << 20;
    const Extents extents = problem.approxcc_extents();
    const Terms range = problem.approxcc_fixedTerms();
    const long long terms = count(range.begin, range.end), paddedTerms = roundedUp(terms, kTermMultiple);
    const long long rows = roundedUp(extents.rows, kLineMultiple),
                    columns = roundedUp(extents.columns, kLineMultiple);
    // This also keeps every count of blocks within an int.
    const double elements =
        static_cast<double>(extents.batches * (rows + columns)) * static_cast<double>(paddedTerms);
    if (terms == 0 || terms > kLargestExtent || elements > 1e10) return false;
    const auto panel = [&](bool isAlongTerms, long long lines, long long paddedLines) {
      return Panel{static_cast<int>(extents.batches),
                   static_cast<int>(lines),
                   static_cast<int>(paddedLines),
                   static_cast<int>(paddedTerms),
                   static_cast<int>(paddedLines / (isAlongTerms ? kSlowSide : kFastSide)),
                   static_cast<int>(count(0, paddedTerms, isAlongTerms ? kFastSide : kSlowSide)),
                   nullptr,
                   nullptr,
                   nullptr,
                   nullptr};
    };
    operands.panels[0] = panel(kIsLeftAlongTerms, extents.rows, rows);
    operands.panels[1] = panel(kIsRightAlongTerms, extents.columns, columns);
    operands.firstTerm = range.begin, operands.terms = static_cast<int>(terms);
    const long long mostRows = kSlabBytes / static_cast<long long>(sizeof(Made)) / columns;
    largest.batches = shareOf(extents.batches, mostRows / rows);
    largest.rows = shareOf(rows / kLineMultiple, mostRows / kLineMultiple) * kLineMultiple;
    return true;
  }

  size_t carve(void* memory) {
    Carver carver{memory};
    for (Panel& panel : operands.panels) {
      panel.numbers = carver.take<Number>(panel.partSize() * (operands.isSplit ? 2 : 1));
      if (kIsDouble) continue;
      panel.exponents = carver.take<int>(panel.batches);
      panel.pieces = carver.take<Piece>(panel.allLines() * panel.piecesOfLine);
      panel.facts = carver.take<Line>(panel.allLines());
    }
    operands.hasOutlier = carver.take<unsigned>(1);
    largest.sums = carver.take<Made>(static_cast<long long>(largest.batches) * largest.rows *
                                     operands.panels[1].paddedLines);
    scratch = carver.take<char>(Library::kScratchBytes);
    return carver.bytes;
  }

  /// The tuner's clock must not count the time that the library takes to load.
  void loadLibrarysKernel() const {
    constexpr int kRemembered = 64;
    static thread_local long long seen[kRemembered];
    static thread_local unsigned oldest;
    const long long size = operands.panels[0].partSize() + 3 * operands.panels[1].partSize();
    for (const long long one : seen)
      if (one == size) return;
    seen[oldest++ % kRemembered] = size;
    if (!isCaptured(stream)) multiply(largest);
  }

  int patches() const {
    return static_cast<int>(operands.panels[0].patches() + operands.panels[1].patches());
  }

  bool packWith(int blocks, bool isAgain) const {
    return tryLaunch(packOperands<Problem, Number>, dim3(blocks), dim3(kPackingThreads), 0, stream, problem,
                     operands, isAgain);
  }

  bool pack(When<true>) const { return packWith(patches(), false); }
  bool pack(When<false>) const {
    // The second packing is seldom needed, and few blocks end sooner.
    constexpr int kBlocksAgain = 512;
    const long long lines = operands.panels[0].allLines() + operands.panels[1].allLines();
    return tryLaunch(sampleOperands<Problem>, dim3(operands.panels[0].batches, 2), dim3(kPackingThreads), 0,
                     stream, problem, operands) &&
           packWith(patches(), false) &&
           tryLaunch(surveyLines<kPackingThreads>, dim3(static_cast<unsigned>(lines * 32 / kPackingThreads)),
                     dim3(kPackingThreads), 0, stream, operands) &&
           packWith(least(patches(), kBlocksAgain), true);
  }

  Factor<Number> factorOf(int side, int part, const Slab& slab, int term) const {
    const Panel& panel = operands.panels[side];
    const int line = side == 0 ? slab.firstRow : 0,
              lines = least(roundedUp(panel.lines - line, 8), side == 0 ? slab.rows : panel.paddedLines);
    const bool isAlongTerms = side == 0 ? kIsLeftAlongTerms : kIsRightAlongTerms;
    Factor<Number> factor = {static_cast<const Number*>(panel.numbers) + part * panel.partSize(),
                             isAlongTerms ? panel.paddedTerms : panel.paddedLines, panel.batchSize(), lines,
                             isAlongTerms};
    factor.first = factor.at(slab.firstBatch, line, term);
    return factor;
  }

  /// A tensor core rounds each sum toward zero, a bias that grows with the terms. So it holds only so many at a time.
  bool multiply(const Slab& slab) const {
    const int terms = operands.panels[0].paddedTerms, pitch = operands.panels[1].paddedLines;
    const int mostTerms = kIsDouble ? terms : operands.isSplit ? 4096 : 8192;
    const int atOnce = shareOf(terms / kTermMultiple, mostTerms / kTermMultiple) * kTermMultiple;
    for (int term = 0; term < terms; term += atOnce)
      for (int pair = 0; pair < (operands.isSplit ? 3 : 1); ++pair) {
        const Product<Number> product = {factorOf(0, pair == 1, slab, term),
                                         factorOf(1, pair == 2, slab, term),
                                         slab.batches,
                                         least(atOnce, terms - term),
                                         static_cast<Made*>(slab.sums),
                                         pitch,
                                         static_cast<long long>(slab.rows) * pitch,
                                         term + pair != 0};
        if (!Library::instance().multiply(product, scratch, stream) && !multiplyOurselves(product))
          return false;
      }
    return true;
  }

  bool multiplyOurselves(const Product<Number>& product) const {
    using Own = OwnTile<Number>;
    const auto kernel = multiplyPacked<Number, kIsLeftAlongTerms, kIsRightAlongTerms>;
    const auto down = static_cast<unsigned>(count(0, product.left.lines, Own::kRows));
    const auto across = static_cast<unsigned>(count(0, product.right.lines, Own::kColumns));
    const auto bytesOf = [](int stages) {
      return static_cast<size_t>(stages * Own::kStageBytes + kSwizzleBytes);
    };
    int stages = kMostStages;
    while (stages > 2 && bytesOf(stages) > limitsOf(kernel).sharedBytesFor(1)) --stages;
    return tryLargeLaunch(
        kernel, {dim3(down * across, product.batches), dim3(Own::kThreads), bytesOf(stages), stream}, product,
        down, across, stages);
  }

  const Problem& problem;
  const cudaStream_t stream;
  Operands operands = {};
  Slab largest = {};
  void* scratch = nullptr;
};

template <Precision Rounding> struct NumberIn {
  using Type = __half;
};
template <> struct NumberIn<Precision::Fp64> {
  using Type = double;
};

/// The extents pass `canTile`.
template <Precision Rounding, class Problem, class Sink>
bool start(const Problem& problem, cudaStream_t stream, Sink sink) {
  return Run<Problem, typename NumberIn<Rounding>::Type>(problem, Rounding == Precision::Split, stream)
      .start(sink);
}

/// False if the launch is too small or thin to gain, or if there is no memory for it.
template <Precision Rounding, class Problem>
bool launch(const Problem& problem, double leastMerit, Cancellation cancellation, cudaStream_t stream) {
  const Extents extents = problem.approxcc_extents();
  return canTile(extents) &&
         isWanted(meritOf(Rounding, extents, problem.approxcc_fixedTerms()), leastMerit) &&
         packed::start<Rounding>(problem, stream, Commit{cancellation});
}

} // namespace packed
} // namespace matrix
} // namespace approxcc
#pragma GCC visibility pop

#endif
