// Launches attention's products: the program's own, or cuBLAS's, which computes the whole square.
#pragma once

#include "../../harness/cuda/blas.h"
#include "../../harness/cuda/launch.h"
#include "attention_products.cuh"

enum class AttentionBy { OwnKernels, Cublas, CublasTf32 };

/// A vector for each position and head, `stride` apart.
struct HeadVectors {
  float* data;
  int stride;
};

class AttentionProducts {
public:
  /// `heads` counts those of all sequences, and `width` is one head's.
  AttentionProducts(AttentionBy by, const harness::Blas& blas, int heads, int context, int width)
      : by(by), blas(blas), heads(heads), context(context), width(width) {}

  bool readsWholeTables() const { return by != AttentionBy::OwnKernels; }

  void dot(HeadVectors a, HeadVectors b, float* pairs, float scale) const {
    if (by == AttentionBy::OwnKernels)
      dotPairs<<<grid(context), dim3(kTile, kTile)>>>(a.data, a.stride, b.data, b.stride, pairs, context,
                                                      width, scale);
    else
      blas.multiply(product(context, width, scale), matrices(a), matrices(b).transposed(), matrices(pairs));
  }

  void fromEarlier(const float* pairs, HeadVectors in, HeadVectors out, float scale) const {
    if (by == AttentionBy::OwnKernels)
      mixEarlier<<<grid(width), dim3(kTile, kTile)>>>(pairs, in.data, in.stride, out.data, out.stride,
                                                      context, width, scale);
    else
      blas.multiply(product(width, context, scale), matrices(pairs), matrices(in), matrices(out));
  }

  void fromLater(const float* pairs, HeadVectors in, HeadVectors out, float scale) const {
    if (by == AttentionBy::OwnKernels)
      mixLater<<<grid(width), dim3(kTile, kTile)>>>(pairs, in.data, in.stride, out.data, out.stride, context,
                                                    width, scale);
    else
      blas.multiply(product(width, context, scale), matrices(pairs).transposed(), matrices(in),
                    matrices(out));
  }

private:
  dim3 grid(int columns) const {
    return dim3(harness::blocksFor(columns, kTile), harness::blocksFor(context, kTile), heads);
  }

  harness::Product product(int columns, int terms, float scale) const {
    const auto arithmetic = by == AttentionBy::CublasTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    return {context, columns, terms, heads, scale, false, arithmetic};
  }

  harness::Matrices matrices(HeadVectors vectors) const {
    return {vectors.data, heads * vectors.stride, vectors.stride};
  }
  harness::Matrices matrices(const float* pairs) const { return {pairs, context, context * context}; }

  AttentionBy by;
  const harness::Blas& blas;
  int heads, context, width;
};
