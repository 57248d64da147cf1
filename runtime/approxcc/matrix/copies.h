// Asynchronous copies from global to shared memory. Before sm_80 they are ordinary ones.
#ifndef APPROXCC_MATRIX_COPIES_H
#define APPROXCC_MATRIX_COPIES_H

namespace approxcc {
namespace matrix {

/// The most groups of copies that a thread keeps in flight.
constexpr int kMostStages = 4;

/// After so many bytes, a swizzle of shared memory repeats.
constexpr int kSwizzleBytes = 1024;

#ifdef __CUDA_ARCH__

__device__ __forceinline__ unsigned sharedAddress(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// The address of the launch's dynamic shared memory. The name is reserved, since a user's array of another type would clash.
/// A stricter alignment would also pad the shared memory of the user's kernels.
__device__ __forceinline__ unsigned char* dynamicShared() {
  extern __shared__ __align__(16) unsigned char approxcc_dynamicShared[];
  return approxcc_dynamicShared;
}

/// Its first multiple of `kSwizzleBytes`.
__device__ __forceinline__ unsigned char* swizzledShared() {
  return dynamicShared() + (0 - sharedAddress(dynamicShared())) % kSwizzleBytes;
}

/// Reads only the first `read` of its `Bytes`, and fills the rest with zeros. It needs sm_80.
template <int Bytes> __device__ __forceinline__ void startCopy(unsigned to, const void* from, unsigned read) {
  if (Bytes == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to),
                 "l"(__cvta_generic_to_global(from)), "r"(read)
                 : "memory");
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(to),
                 "l"(__cvta_generic_to_global(from)), "r"(read), "n"(Bytes)
                 : "memory");
}

__device__ __forceinline__ void startCopy(unsigned to, const uint4* from) {
#if __CUDA_ARCH__ >= 800
  startCopy<sizeof(uint4)>(to, from, sizeof(uint4));
#else
  *static_cast<uint4*>(__cvta_shared_to_generic(to)) = *from;
#endif
}

__device__ __forceinline__ void endCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's groups but the latest few.
__device__ __forceinline__ void awaitCopiesBut(int groups) {
#if __CUDA_ARCH__ >= 800
  static_assert(kMostStages == 4, "the instruction takes a constant");
  if (groups < 1) asm volatile("cp.async.wait_group 0;" ::: "memory");
  if (groups < 2) asm volatile("cp.async.wait_group 1;" ::: "memory");
  if (groups < 3) asm volatile("cp.async.wait_group 2;" ::: "memory");
  asm volatile("cp.async.wait_group 3;" ::: "memory");
#else
  static_cast<void>(groups);
#endif
}

#endif

} // namespace matrix
} // namespace approxcc

#endif
