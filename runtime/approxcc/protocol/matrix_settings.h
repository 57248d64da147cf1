// The settings of a tiled kernel. Plain C++14, which approxcc includes too.
#ifndef APPROXCC_PROTOCOL_MATRIX_SETTINGS_H
#define APPROXCC_PROTOCOL_MATRIX_SETTINGS_H

namespace approxcc {
namespace matrix {

/// Of the operands. The fused tile has the first four, the most accurate first, and its sums are fp32.
enum class Precision { Split, Tf32, Fp16, Bf16, Fp64 };
constexpr int kPrecisions = 4;

/// The packed schedule's, the most accurate first.
constexpr int kPackings = 3;
constexpr Precision kPacked[kPackings] = {Precision::Fp64, Precision::Split, Precision::Fp16};

/// What is taken for the size of a tile's sums.
enum class Judge { RootMeanSquare, Median };
constexpr int kJudges = 2;

/// A tile cancels if its sums are below `share` of the size that its operands would give them with random signs.
struct Cancellation {
  Judge judge;
  float share;
};

/// A block computes `rows` x `columns` outputs, `depth` terms at a time, and each of its warps `warpRows` x `warpColumns`.
struct TileSize {
  constexpr int warps() const { return (rows / warpRows) * (columns / warpColumns); }
  /// Caps a thread at 128 registers, or at 168 where it holds a deeper step.
  constexpr int blocksPerMultiprocessor() const { return (depth > 32 && warps() <= 4 ? 12 : 16) / warps(); }

  int rows, columns, depth, warpRows, warpColumns;
  /// Whether several blocks may share its terms.
  bool splits = false;
};

template <int Rows, int Columns, int Depth, int WarpRows, int WarpColumns, bool Splits = false> struct Tile {
  static constexpr TileSize size() { return {Rows, Columns, Depth, WarpRows, WarpColumns, Splits}; }

  static constexpr int kRows = Rows, kColumns = Columns, kDepth = Depth;
  static constexpr int kWarpRows = WarpRows, kWarpColumns = WarpColumns;
  static constexpr int kWarps = size().warps(), kThreads = 32 * kWarps;
  static constexpr int kBlocksPerMultiprocessor = size().blocksPerMultiprocessor();
  static constexpr bool kSplits = Splits;
};

} // namespace matrix
} // namespace approxcc

#endif
