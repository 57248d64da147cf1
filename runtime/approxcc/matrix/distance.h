// Sums of squared differences on tensor cores: |x - y|^2 = |x|^2 + |y|^2 - 2 x.y.
//
// The product's rounding error follows the size of x and y, and not their distance. So both are first moved by a point from
// their midst, which keeps differences and removes a common offset. A distance that is still small beside them is
// computed again as the kernel would, and so none is ever negative.
#ifndef APPROXCC_MATRIX_DISTANCE_H
#define APPROXCC_MATRIX_DISTANCE_H

#include "epilogue.h"
#include "reduction.h"
#include "tiling.h"

namespace approxcc {
namespace matrix {

/// A problem whose operands are less their centre: in each term, the median of two rows and two columns. Neither one
/// outlier nor one NaN moves that far.
template <class Problem> struct Centred {
  using Sum = SumOf<Problem>;
  template <class Side>
  using Moved = Operand<Sum, OperandOf<Problem, Side>::kIsAlongTerms ? Order::AlongTerms : Order::AlongLines,
                        false, false, false>;
  using approxcc_form = Form<Sum, StoredOf<Problem>, Moved<Left>, Moved<Right>, FormOf<Problem>::kIsMasked,
                             Summation::Distances>;

  template <class Side> __device__ __forceinline__ bool approxcc_reaches(Side side, Point at) const {
    return problem.approxcc_reaches(side, at);
  }
  template <class Side> __device__ __forceinline__ Sum approxcc_operand(Side, Point at) const {
    return matrix::operandAt<Side>(problem, at) - centreAt(at.batch, at.term);
  }

  __device__ __forceinline__ Sum centreAt(int batch, int term) const {
    Sum ofRows[2], ofColumns[2];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      ofRows[i] = matrix::operandAt<Left>(problem, Left::at(batch, lines[Left::kIndex][i], term));
      ofColumns[i] = matrix::operandAt<Right>(problem, Right::at(batch, lines[Right::kIndex][i], term));
    }
    return (::max(::min(ofRows[0], ofRows[1]), ::min(ofColumns[0], ofColumns[1])) +
            ::min(::max(ofRows[0], ofRows[1]), ::max(ofColumns[0], ofColumns[1]))) /
           2;
  }

  const Problem& problem;
  /// Of each side, two that reach the reduction.
  int lines[2][2];
};

/// Of a centred line: the sum of its squares, and the fourth root of the sum of its fourth powers.
template <class Sum> struct Norms {
  Sum squares, fourth;
};

/// Returns whether the distance is as accurate as one product of rounded operands.
///
/// Independent roundings give it the error of a product of the size 2 sqrt(sum of x^2 y^2), which the fourth powers bound.
/// Roundings that all go one way give it that of the squares' sum.
template <class Sum>
__device__ __forceinline__ bool distanceOf(Norms<Sum> row, Norms<Sum> column, Sum product, Sum& distance) {
  constexpr int kLargestCancellation = 8, kUnderflowExponent = sizeof(Sum) == sizeof(float) ? -100 : -1000;
  const Sum squares = row.squares + column.squares;
  distance = squares - 2 * product;
  return distance >= 2 * row.fourth * column.fourth && distance >= squares / kLargestCancellation &&
         distance >= ::ldexp(Sum(1), kUnderflowExponent) && ::isfinite(distance);
}

/// Turns a block's products into distances.
template <class Sum> struct DistanceReader {
  Window window;
  /// Null if the tile has no terms.
  const Norms<Sum>*ofRows, *ofColumns;
  Unscale unscale;
};

template <class Sum>
__device__ __forceinline__ bool readTotal(const DistanceReader<Sum>& reader, Point at, const float* sums,
                                          Sum& distance) {
  distance = 0;
  if (reader.ofRows == nullptr) return true;
  const Unscale& unscale = reader.unscale;
  return matrix::distanceOf(reader.ofRows[at.row - reader.window.firstRow],
                            reader.ofColumns[at.column - reader.window.firstColumn],
                            unscale.apply<Sum>(sums[0]), distance) &&
         distance >= 2 * unscale.apply<Sum>(unscale.smallestTrusted);
}

/// What one block of the tiled kernel does.
template <class Problem, class Tile, Precision Rounding, class Sink> class DistanceBlock {
  using Math = Arithmetic<Rounding>;
  using Sum = SumOf<Problem>;
  using Points = Centred<Problem>;
  using Product = Reduction<Points, Tile, Math, Sink, Loads::Singles>;
  using Finish = Epilogue<Problem, Tile, Math>;
  using Lines = Coverage<Points, Tile>;

public:
  struct Shared {
    alignas(
        32) unsigned char tiles[Product::kTileBytes > Finish::kBytes ? Product::kTileBytes : Finish::kBytes];
    Notes<Points, Tile> notes;
    Norms<Sum> ofRows[Tile::kRows], ofColumns[Tile::kColumns];
  };

  static __device__ __forceinline__ void run(const Problem& problem, Window window, const Parts&,
                                             Shared& shared, Sink& sink) {
    Points points = {problem, {}};
    Lines& lines = shared.notes.coverage;
    const bool isWhole = lines.start(points, window);
    typename Sums<Tile, Math>::Totals totals;
    Sums<Tile, Math> sums(totals);
    DistanceReader<Sum> reader = {window, nullptr, nullptr, Unscale()};
    const Point first = {window.batch, 0, 0, 0};
    const Terms terms =
        isWhole || lines.hasLiveLines()
            ? problem.approxcc_terms(Left(), first).within(problem.approxcc_terms(Right(), first))
            : Terms{0, 0};
    if (terms.begin < terms.end) {
      sink.noteTerms(terms.end - terms.begin);
      chooseLines<Left>(points, window, lines), chooseLines<Right>(points, window, lines);
      findNorms<Left>(points, window, lines, terms, shared.ofRows);
      findNorms<Right>(points, window, lines, terms, shared.ofColumns);
      // Its barriers also publish the norms.
      const Reduced reduced =
          Product(points, window, isWhole, terms, shared.tiles, shared.notes, sink).addTo(sums);
      reader = {window, shared.ofRows, shared.ofColumns, reduced.unscale};
    }
    Finish(problem, window, lines).run(sums, reader, Finish::bandIn(shared.tiles), sink);
  }

private:
  template <class Side>
  static __device__ __forceinline__ void chooseLines(Points& points, Window window, const Lines& lines) {
    const int first = lines.template nextLive<Side>(0, 0);
    points.lines[Side::kIndex][0] = window.first(Side()) + first;
    points.lines[Side::kIndex][1] = window.first(Side()) + lines.template nextLive<Side>(first + 1, first);
  }

  /// Neighbouring lanes read neighbouring elements, and a thread's lines share the centre. A dead line repeats a live one.
  template <class Side>
  static __device__ __forceinline__ void findNorms(const Points& points, Window window, const Lines& lines,
                                                   Terms terms, Norms<Sum>* norms) {
    constexpr int kLines = linesOf<Tile>(Side()), kLanes = OperandOf<Problem, Side>::kIsAlongTerms ? 8 : 1;
    constexpr int kAtOnce = Tile::kThreads / kLanes, kEach = (kLines + kAtOnce - 1) / kAtOnce;
    const int first = static_cast<int>(threadIdx.x) / kLanes, lane = static_cast<int>(threadIdx.x) % kLanes;
    int own[kEach];
    Sum squares[kEach] = {}, fourths[kEach] = {};
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int line = first + i * kAtOnce;
      const bool isLive = line < kLines && (lines.template liveFrom<Side>(line) & 1) != 0;
      own[i] = isLive ? window.first(Side()) + line : points.lines[Side::kIndex][0];
    }
#pragma unroll 2
    for (int term = terms.begin + lane; first < kLines && term < terms.end; term += kLanes)
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const Sum value = points.approxcc_operand(Side(), Side::at(window.batch, own[i], term)),
                  square = value * value;
        squares[i] += square, fourths[i] += square * square;
      }
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
#pragma unroll
      for (int gap = kLanes / 2; gap > 0; gap /= 2)
        squares[i] += __shfl_xor_sync(kAllLanes, squares[i], gap),
            fourths[i] += __shfl_xor_sync(kAllLanes, fourths[i], gap);
      if (lane == 0 && first + i * kAtOnce < kLines)
        norms[first + i * kAtOnce] = {squares[i], ::sqrt(::sqrt(fourths[i]))};
    }
  }
};

} // namespace matrix
} // namespace approxcc

#endif
