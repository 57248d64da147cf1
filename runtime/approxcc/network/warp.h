// A network evaluated by a whole warp, on tensor cores, with every activation in registers.
//
// The warp's 32 calls are the rows of two tiles: lane 4g + t has row g (t even) or g + 8 (t odd) of tile t / 2.
// A lane holds 4 of its row's 16 columns. It puts its features there, and the first layer's weights repeat for
// each t. The last layer's columns repeat for each t too. So nothing has to move between lanes,
// and since rows never mix, a lane's NaN reaches no other.
#ifndef APPROXCC_NETWORK_WARP_H
#define APPROXCC_NETWORK_WARP_H

#include "../protocol/network_layout.h"
#include "activations.h"
#include "tensor_core.h"

namespace approxcc {
namespace device {

/// A vector's address in global memory.
struct VectorAddress {
  size_t bytes;

  /// PTX, so that the compiler leaves constant offsets to the loads instead of adding each to `index`.
  __device__ __forceinline__ VectorAddress(const uint4* base, unsigned index) {
    asm("mad.wide.u32 %0, %1, 16, %2;" : "=l"(bytes) : "r"(index), "l"(__cvta_generic_to_global(base)));
  }

  /// The compiler may take it out of a loop around the call.
  __device__ __forceinline__ uint4 loadOnce(int offset) const {
    return __ldg(static_cast<const uint4*>(__cvta_global_to_generic(bytes)) + offset);
  }

  /// Volatile, or a loop around the call would keep a wide network's weights in registers.
  __device__ __forceinline__ uint4 load(int offset) const {
    uint4 v;
    asm volatile("ld.global.nc.v4.u32 {%0,%1,%2,%3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "l"(bytes + offset * sizeof(uint4)));
    return v;
  }
};

/// `?:` would be a branch under -G, and lanes must not part between tensor-core instructions.
__device__ __forceinline__ unsigned selectIfSet(unsigned bits, unsigned bit, unsigned chosen,
                                                unsigned other) {
  asm("{.reg .pred p; setp.ne.u32 p, %1, 0; selp.b32 %0, %0, %2, p;}"
      : "+r"(chosen)
      : "r"(bits & 1u << bit), "r"(other));
  return chosen;
}

template <Precision> struct HiddenSums {
  using Type = FloatTile;
  static __device__ __forceinline__ Type ofBiases(uint4 bits) {
    const float2 left{__uint_as_float(bits.x), __uint_as_float(bits.y)};
    const float2 right{__uint_as_float(bits.z), __uint_as_float(bits.w)};
    return {left, left, right, right};
  }
};

template <> struct HiddenSums<Precision::Half> {
  using Type = HalfTile;
  static __device__ __forceinline__ Type ofBiases(uint4 bits) { return bits; }
};

template <class S, bool IsAlone> class WarpNetwork {
public:
  /// Starts the first loads, so that they overlap those of the call's inputs. More would cost occupancy.
  __device__ __forceinline__ explicit WarpNetwork(const uint4* vectors) : weights(vectors) {
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    if (S::kHiddenLayers > 0) {
      firstBiases = VectorAddress(weights, lane % kQuad).load(0);
      firstWeights = ownPart<typename S::First>().load(S::First::kBiasSize);
    }
    if (kLoadsAllFirst && S::kHiddenLayers == 2) {
      innerBiases = VectorAddress(weights, lane % kQuad).loadOnce(S::First::kSize);
      innerWeights = ownPart<typename S::Inner>().loadOnce(S::First::kSize + S::Inner::kBiasSize);
    }
    if (kLoadsAllFirst) lastWeights = ownPart<typename S::Last>().loadOnce(S::kLastOffset);
  }

  /// All 32 lanes must call it together. Adds no last biases.
  __device__ __forceinline__ void run(const float* features, float* columns) const {
    runLayers(FeatureSteps{features, ownRow()}, columns, HasHiddenLayers<S::kHiddenLayers != 0>{});
  }

private:
  static constexpr bool kIsSplit = S::kPrecision == Precision::Split;
  /// One tile a layer, and an activation that needs no spare register: all of it fits beside a light kernel's 32.
  static constexpr bool kLoadsAllFirst = S::kPrecision == Precision::Half && S::kRectifies &&
                                         S::kWidth == kTile && S::kHiddenLayers <= (IsAlone ? 2 : 1) &&
                                         S::kFeatures <= kQuad && S::kColumns <= kQuad;

  struct Tile {
    HalfTile high, low;
  };

  /// One step's inputs for all 32 calls.
  struct Step {
    Tile tiles[2];
  };

  static __device__ __forceinline__ Tile tileOf(Operands x, Operands y, Operands z, Operands w) {
    return {{x.high, y.high, z.high, w.high}, {x.low, y.low, z.low, w.low}};
  }

  /// Makes each step when it is needed, as a step takes twice the registers of its features.
  struct FeatureSteps {
    const float* features;
    unsigned ownRow;

    __device__ __forceinline__ Operands inRow(unsigned row, int first) const {
      if (first >= S::kFeatures) return {0, 0};
      const Operands own =
          toOperands(float2{features[first], first + 1 < S::kFeatures ? features[first + 1] : 0});
      return {selectIfSet(ownRow, row, own.high, 0), selectIfSet(ownRow, row, own.low, 0)};
    }

    __device__ __forceinline__ Step operator[](int step) const {
      const int k = step * kQuad;
      return {{tileOf(inRow(0, k), inRow(1, k), inRow(0, k + 2), inRow(1, k + 2)),
               tileOf(inRow(2, k), inRow(3, k), inRow(2, k + 2), inRow(3, k + 2))}};
    }
  };

  /// Bit t is set, of the lowest four. One instruction turns those into predicates.
  __device__ __forceinline__ unsigned ownRow() const { return __funnelshift_l(0x11111111, 0x11111111, lane); }

  /// This lane's vector of a tile that starts the weights.
  template <class L> __device__ __forceinline__ VectorAddress ownPart() const {
    const unsigned index = L::kIsFirst ? lane / kQuad : lane;
    return {weights, L::kRows == kHiddenRows ? index : index % L::kTileSize};
  }

  template <class L, class Sums>
  __device__ __forceinline__ void addStep(Sums (&sums)[2], const Step& in, int blockOffset, int step) const {
    const int tile = blockOffset + L::kBiasSize + step * L::kStepSize;
    const HalfTile high = S::kHiddenLayers > 0 && blockOffset + step == 0 ? firstWeights
                          : !kLoadsAllFirst                               ? ownPart<L>().load(tile)
                          : L::kRows == kLastRows                         ? lastWeights
                                                                          : innerWeights;
    if (kIsSplit) {
      const HalfTile low = ownPart<L>().load(tile + L::kTileSize);
      multiplyAdd(sums[0], in.tiles[0].low, high), multiplyAdd(sums[1], in.tiles[1].low, high);
      multiplyAdd(sums[0], in.tiles[0].high, low), multiplyAdd(sums[1], in.tiles[1].high, low);
    }
    multiplyAdd(sums[0], in.tiles[0].high, high), multiplyAdd(sums[1], in.tiles[1].high, high);
  }

  template <class Sums> static __device__ __forceinline__ Tile activated(const Sums& sums) {
    constexpr Activation kA = S::kActivation;
    constexpr Precision kP = S::kPrecision;
    return tileOf(activate<kA, kP>(sums.x), activate<kA, kP>(sums.y), activate<kA, kP>(sums.z),
                  activate<kA, kP>(sums.w));
  }

  /// `layer` is its offset in the weights. `in` and `out` may be the same.
  template <class L, class Steps>
  __device__ __forceinline__ void hiddenLayer(int layer, const Steps& in, Step* out) const {
    using Sums = HiddenSums<S::kPrecision>;
    Step result[L::kBlocks];
#pragma unroll
    for (int block = 0; block < L::kBlocks; ++block) {
      const int offset = layer + block * L::kBlockSize;
      const auto biases =
          Sums::ofBiases(offset == 0      ? firstBiases
                         : kLoadsAllFirst ? innerBiases
                                          : VectorAddress(weights, lane % kQuad).load(offset));
      typename Sums::Type sums[2] = {biases, biases};
#pragma unroll
      for (int step = 0; step < L::kSteps; ++step) addStep<L>(sums, in[step], offset, step);
      result[block] = {{activated(sums[0]), activated(sums[1])}};
    }
#pragma unroll
    for (int block = 0; block < L::kBlocks; ++block) out[block] = result[block];
  }

  __device__ __forceinline__ float ofOwnRow(float row0, float row1, float row2, float row3) const {
    const unsigned first = selectIfSet(ownRow(), 0, __float_as_uint(row0), __float_as_uint(row1));
    const unsigned second = selectIfSet(ownRow(), 2, __float_as_uint(row2), first);
    return __uint_as_float(selectIfSet(ownRow(), 3, __float_as_uint(row3), second));
  }

  template <class Steps> __device__ __forceinline__ void lastLayer(const Steps& in, float* columns) const {
    using L = typename S::Last;
#pragma unroll
    for (int block = 0; block < L::kBlocks; ++block) {
      FloatTile sums[2] = {};
#pragma unroll
      for (int step = 0; step < L::kSteps; ++step)
        addStep<L>(sums, in[step], S::kLastOffset + block * L::kBlockSize, step);
      const FloatTile &a = sums[0], &b = sums[1];
      float* own = columns + block * kQuad;
      own[0] = ofOwnRow(a.x.x, a.y.x, b.x.x, b.y.x), own[1] = ofOwnRow(a.x.y, a.y.y, b.x.y, b.y.y);
      own[2] = ofOwnRow(a.z.x, a.w.x, b.z.x, b.w.x), own[3] = ofOwnRow(a.z.y, a.w.y, b.z.y, b.w.y);
    }
  }

  __device__ __forceinline__ void runLayers(const FeatureSteps& in, float* columns,
                                            HasHiddenLayers<false>) const {
    lastLayer(in, columns);
  }

  __device__ __forceinline__ void runLayers(const FeatureSteps& in, float* columns,
                                            HasHiddenLayers<true>) const {
    Step activations[S::First::kBlocks];
    hiddenLayer<typename S::First>(0, in, activations);
#pragma unroll
    for (int inner = 0; inner < S::kHiddenLayers - 1; ++inner)
      hiddenLayer<typename S::Inner>(S::First::kSize + inner * S::Inner::kSize, activations, activations);
    lastLayer(activations, columns);
  }

  const uint4* weights;
  unsigned lane;
  uint4 firstBiases{}, firstWeights{}, innerBiases{}, innerWeights{}, lastWeights{};
};

} // namespace device
} // namespace approxcc

#endif
