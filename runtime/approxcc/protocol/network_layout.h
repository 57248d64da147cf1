// A network's shape, and where approxcc puts its weights. Plain C++14.
#ifndef APPROXCC_PROTOCOL_NETWORK_LAYOUT_H
#define APPROXCC_PROTOCOL_NETWORK_LAYOUT_H

namespace approxcc {
namespace device {

enum class Activation : unsigned char { Relu, Tanh, Cubic, Square };
enum class Precision : unsigned char { Half, Mixed, Split };

/// The side of a tensor-core tile.
constexpr int kTile = 16;
/// Four lanes share a tile's row, so a lane puts in four features a step, and takes out four columns a block.
constexpr int kQuad = 4;

/// On Volta, each of a block's first warps passes its tiles through a tile of floats in shared memory.
constexpr unsigned kStagingWarps = 16, kStagingBytes = kStagingWarps * kTile * kTile * sizeof(float);

// The weights are an array of 16-byte vectors. Layer follows layer, and the last layer's biases, as floats,
// end the array. A layer is a list of blocks: 16 hidden units each, or 4 columns. A block holds
//
// - in a hidden layer, its biases: vector t has those of units 2t, 2t+1, 2t+8 and 2t+9. They are floats, or in
//   half precision two fp16 pairs that each stand twice, as a tile of sums has them;
// - for each step, a tile of fp16 weights; in split precision, the high parts and then the low parts.
//
// A tile has `rows` x `parts` vectors. Vector (r, t) holds four weights of unit r, then four of unit r + rows.
// They are for the step's 4 features (parts = 1), or its activations 2t, 2t+1, 2t+8 and 2t+9 (parts = 4).
constexpr int kHiddenRows = kTile / 2;
constexpr int kLastRows = kQuad / 2;

/// Sizes are in vectors.
template <Precision P, int Inputs, int Units, bool IsFirst, bool IsLast> struct LayerShape {
  static constexpr bool kIsFirst = IsFirst;
  static constexpr int kRows = IsLast ? kLastRows : kHiddenRows;
  static constexpr int kParts = IsFirst ? 1 : kQuad;
  static constexpr int kSteps = (Inputs + kQuad * kParts - 1) / (kQuad * kParts);
  static constexpr int kBlocks = (Units + 2 * kRows - 1) / (2 * kRows);
  static constexpr int kBiasSize = IsLast ? 0 : kQuad;
  static constexpr int kTileSize = kRows * kParts;
  static constexpr int kStepSize = (P == Precision::Split ? 2 : 1) * kTileSize;
  static constexpr int kBlockSize = kBiasSize + kSteps * kStepSize;
  static constexpr int kSize = kBlocks * kBlockSize;
};

/// With no hidden layer, the width is 0.
template <int Features, int HiddenLayers, int Width, int Columns, Activation A, Precision P> struct Shape {
  static constexpr int kFeatures = Features, kHiddenLayers = HiddenLayers, kWidth = Width, kColumns = Columns;
  static constexpr Activation kActivation = A;
  static constexpr Precision kPrecision = P;
  /// These activations take one instruction, and have no upper bound.
  static constexpr bool kRectifies = A == Activation::Relu || A == Activation::Square;

  using First = LayerShape<P, Features, Width, true, false>;
  using Inner = LayerShape<P, Width, Width, false, false>;
  using Last = LayerShape<P, HiddenLayers == 0 ? Features : Width, Columns, HiddenLayers == 0, true>;
  static constexpr int kLastOffset = First::kSize + (HiddenLayers - 1) * Inner::kSize;
  static constexpr int kLastBiasOffset = kLastOffset + Last::kSize;
  static constexpr int kSize = kLastBiasOffset + Last::kBlocks;
};

template <bool> struct HasHiddenLayers {};

} // namespace device
} // namespace approxcc

#endif
