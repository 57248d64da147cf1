// Loads 16 lines of an operand from its tile into fragments.
#ifndef APPROXCC_MATRIX_FACTOR_H
#define APPROXCC_MATRIX_FACTOR_H

#include "../network/tensor_core.h"
#include "slices.h"

namespace approxcc {
namespace matrix {

template <class Math, class Stage> class Factor {
  using Number = typename Math::Number;
  static constexpr bool kIsAlongTerms = Stage::Places::kStoresAlongTerms;

  /// load_matrix_sync works out each lane's address anew, in every step. ldmatrix lets that be done once, but relies on
  /// the layout of a fragment, which network/tensor_core.h describes.
#ifdef APPROXCC_WMMA
  static constexpr bool kKnowsLayout = sizeof(Number) == 2;
#else
  static constexpr bool kKnowsLayout = false;
#endif
  using Fragment = wmma::fragment<
      Either<Stage::kIsLeft, wmma::matrix_a, wmma::matrix_b>, 16, 16, Math::kDepth, typename Math::Element,
      Either<(kKnowsLayout || kIsAlongTerms) == Stage::kIsLeft, wmma::row_major, wmma::col_major>>;

public:
  __device__ __forceinline__ void load(const Number* tile, int line, int term) {
#pragma unroll
    for (int part = 0; part < Math::kParts; ++part)
      load(parts[part], tile, part * Stage::kSize + Stage::offset(line, term), When<kKnowsLayout>());
  }

  Fragment parts[Math::kParts];

private:
  static __device__ __forceinline__ void load(Fragment& fragment, const Number* tile, int offset,
                                              When<false>) {
    wmma::load_matrix_sync(fragment, tile + offset, Stage::kPitch);
  }

  /// Eight lanes give the addresses of each 8x8 quarter's rows.
  static __device__ __forceinline__ void load(Fragment& fragment, const Number* tile, int offset,
                                              When<true>) {
    const unsigned lane = threadIdx.x % 32;
    const int row = lane % 8, first = lane / 8 % 2 * 8, second = lane / 16 * 8;
    offset += Stage::offset((Stage::kIsLeft ? first : second) + (kIsAlongTerms ? row : 0),
                            (Stage::kIsLeft ? second : first) + (kIsAlongTerms ? 0 : row));
    const unsigned address = static_cast<unsigned>(__cvta_generic_to_shared(tile)) + 2 * offset;
    uint4 x;
    if (kIsAlongTerms)
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                   : "r"(address)
                   : "memory");
    else
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                   : "r"(address)
                   : "memory");
    // An fp16 fragment holds its numbers twice.
    const uint4 twice[] = {x, x};
    static_assert(sizeof fragment.x == sizeof x || sizeof fragment.x == sizeof twice,
                  "wmma's fragments have changed: compile with -DAPPROXCC_MMA_SYNC");
    memcpy(static_cast<void*>(fragment.x), twice, sizeof fragment.x);
  }
};

} // namespace matrix
} // namespace approxcc

#endif
