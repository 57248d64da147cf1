// A network evaluated by a whole warp, on tensor cores, with every activation in registers.
//
// The warp's 32 calls are the rows of two tiles: lane 4g + t has row g (t even) or g + 8 (t odd) of tile t / 2.
// A lane holds 4 of its row's 16 columns. It puts its features there, and the first layer's weights repeat for
// each t. The last layer's columns repeat for each t too. So nothing has to move between lanes.
#ifndef APPROXCC_NETWORK_WARP_H
#define APPROXCC_NETWORK_WARP_H

#include "activations.h"
#include "shape.h"
#include "tensor_core.h"

namespace approxcc {
namespace device {

/// Volatile, or a loop around the call would keep a wide network's weights in registers.
__device__ __forceinline__ uint4 loadVector(const uint4* address) {
  uint4 v;
  asm volatile("ld.global.nc.v4.u32 {%0,%1,%2,%3}, [%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "l"(__cvta_generic_to_global(address)));
  return v;
}

/// `?:` would be a branch under -G, and lanes must not part between tensor-core instructions.
__device__ __forceinline__ unsigned selectIfEqual(unsigned a, unsigned b, unsigned chosen, unsigned other) {
  asm("{.reg .pred p; setp.eq.u32 p, %1, %2; selp.b32 %0, %0, %3, p;}"
      : "+r"(chosen)
      : "r"(a), "r"(b), "r"(other));
  return chosen;
}

template <Precision> struct HiddenSums {
  using Type = FloatTile;
  static __device__ __forceinline__ Type biases(const uint4* block, unsigned t) {
    const uint4 bits = loadVector(block + t);
    const float2 left{__uint_as_float(bits.x), __uint_as_float(bits.y)};
    const float2 right{__uint_as_float(bits.z), __uint_as_float(bits.w)};
    return {left, left, right, right};
  }
};

template <> struct HiddenSums<Precision::Half> {
  using Type = HalfTile;
  static __device__ __forceinline__ Type biases(const uint4* block, unsigned t) {
    unsigned left, right;
    asm volatile("ld.global.nc.v2.u32 {%0,%1}, [%2];"
                 : "=r"(left), "=r"(right)
                 : "l"(__cvta_generic_to_global(reinterpret_cast<const uint2*>(block) + t)));
    return {left, left, right, right};
  }
};

template <class S> class WarpNetwork {
public:
  __device__ __forceinline__ explicit WarpNetwork(const uint4* vectors) : weights(vectors) {
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  }

  /// All 32 lanes must call it together. A lane that is not `inside` puts in zeros. Adds no last biases.
  __device__ __forceinline__ void run(bool inside, const float* features, float* columns) const {
    runLayers(FeatureSteps{features, lane % kQuad + kQuad * unsigned(!inside)}, columns,
              HasHiddenLayers<S::kHiddenLayers != 0>{});
  }

private:
  static constexpr bool kIsSplit = S::kPrecision == Precision::Split;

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
      return {selectIfEqual(ownRow, row, own.high, 0), selectIfEqual(ownRow, row, own.low, 0)};
    }

    __device__ __forceinline__ Step operator[](int step) const {
      const int k = step * kQuad;
      return {{tileOf(inRow(0, k), inRow(1, k), inRow(0, k + 2), inRow(1, k + 2)),
               tileOf(inRow(2, k), inRow(3, k), inRow(2, k + 2), inRow(3, k + 2))}};
    }
  };

  template <class L, class Sums>
  __device__ __forceinline__ void addStep(Sums (&sums)[2], const Step& in, const uint4* layer, int block,
                                          int step) const {
    const unsigned own = L::kIsFirst ? lane / kQuad % L::kRows : lane % L::kTileSize;
    const uint4* address = layer + own + (block * L::kBlockSize + L::kBiasSize + step * L::kStepSize);
    const HalfTile high = loadVector(address);
    if (kIsSplit) {
      const HalfTile low = loadVector(address + L::kTileSize);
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

  /// `in` and `out` may be the same.
  template <class L, class Steps>
  __device__ __forceinline__ void hiddenLayer(const uint4* layer, const Steps& in, Step* out) const {
    using Sums = HiddenSums<S::kPrecision>;
    Step result[L::kBlocks];
#pragma unroll
    for (int block = 0; block < L::kBlocks; ++block) {
      const typename Sums::Type biases = Sums::biases(layer + block * L::kBlockSize, lane % kQuad);
      typename Sums::Type sums[2] = {biases, biases};
#pragma unroll
      for (int step = 0; step < L::kSteps; ++step) addStep<L>(sums, in[step], layer, block, step);
      result[block] = {{activated(sums[0]), activated(sums[1])}};
    }
#pragma unroll
    for (int block = 0; block < L::kBlocks; ++block) out[block] = result[block];
  }

  __device__ __forceinline__ float ofOwnRow(float row0, float row1, float row2, float row3) const {
    const unsigned first = selectIfEqual(lane & 1, 0, __float_as_uint(row0), __float_as_uint(row1));
    const unsigned second = selectIfEqual(lane & 1, 0, __float_as_uint(row2), __float_as_uint(row3));
    return __uint_as_float(selectIfEqual(lane & 2, 0, first, second));
  }

  template <class Steps> __device__ __forceinline__ void lastLayer(const Steps& in, float* columns) const {
    using L = typename S::Last;
#pragma unroll
    for (int block = 0; block < L::kBlocks; ++block) {
      FloatTile sums[2] = {};
#pragma unroll
      for (int step = 0; step < L::kSteps; ++step)
        addStep<L>(sums, in[step], weights + S::kLastOffset, block, step);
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
    hiddenLayer<typename S::First>(weights, in, activations);
#pragma unroll
    for (int inner = 0; inner < S::kHiddenLayers - 1; ++inner)
      hiddenLayer<typename S::Inner>(weights + S::First::kSize + inner * S::Inner::kSize, activations,
                                     activations);
    lastLayer(activations, columns);
  }

  const uint4* weights;
  unsigned lane;
};

} // namespace device
} // namespace approxcc

#endif
