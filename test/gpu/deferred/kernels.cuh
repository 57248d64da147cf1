// The shapes of kernel that are deferred. Most add to their output, so a call that is lost or repeated shows.
#pragma once

#include "checks.cuh"
#include "regions.cuh"

#include <cassert>

__global__ void plain(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] += root(in[i]);
}

__global__ void __launch_bounds__(256) volume(const float* in, float* out, int3 size) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= size.x || y >= size.y || z >= size.z) return;
  const int at = (z * size.y + y) * size.x + x;
  out[at] += root(in[at]);
}

namespace helpers {
__device__ int globalIndex(void);
template <int kTimes> __device__ void addRoot(float x, float& sum, float weight = 1) {
  sum += kTimes * weight * root(x);
}
} // namespace helpers

namespace {
__global__ void throughHelpers(const float* in, float* out, int count) {
  using namespace helpers;
  const auto work = [in, out](int i) { addRoot<2>(in[i], out[i]); };
  if (globalIndex() < count) work(globalIndex());
}
} // namespace

__device__ int helpers::globalIndex() {
  const dim3 size = blockDim;
  return blockIdx.x * size.x + threadIdx.x;
}

template <class Real, class Function = Root<float>>
__global__ void strided(const Real* in, Real* out, size_t count, Function function = {}) {
  const size_t stride = size_t{blockDim.x} * gridDim.x;
#pragma unroll 2
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
    out[i] += function(static_cast<float>(in[i]));
}

struct Image {
  __device__ float& at(int x, int y) const { return pixels[y * width + x]; }
  float* pixels;
  int width, height;
};

__global__ void stridedImage(Image in, Image out) {
  for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < out.height; y += blockDim.y * gridDim.y)
    for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < out.width; x += blockDim.x * gridDim.x)
      out.at(x, y) += root(in.at(x, y));
}

extern "C" __global__ void statement(const float* __restrict__ in, float* __restrict__ out, float* doubled,
                                     int count) {
  int i = threadIdx.x + blockIdx.x * blockDim.x;
  while (i < count) {
    const float x = in[i];
    float once, twice;
#pragma approx name(pair) error(2 %) metric(max_rel) range(x, 1, 2)
    {
      once = newton(x);
      twice = 2 * once;
    }
    out[i] += once;
    doubled[i] += twice;
    i += gridDim.x * blockDim.x;
  }
}

struct Solver {
  __device__ float solve(float x) const;
  static __device__ int index() { return blockIdx.x * blockDim.x + threadIdx.x; }
  float scale;
};

__device__ float Solver::solve(float x) const { return scale * root(x); }

/// The copy of a function keeps its `__func__`.
__global__ void throughMembers(const float* in, float* out, int count, Solver solver) {
  assert(count > 0);
  if (Solver::index() < count && sizeof __func__ == sizeof "throughMembers")
    out[solver.index()] += solver.solve(in[Solver::index()]);
}

/// The first store comes before the second region.
__global__ void twoRegions(const float* in, float* out, const float* moreIn, float* moreOut, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  out[i] = root(in[i]);
  moreOut[i] += Root<float>()(moreIn[i]);
}

template <class Real>
__global__ void threeEach(const Real* __restrict__ in, Real* const __restrict__ out, const int count) {
  for (int k = 0; k < 3; ++k) {
    const int i = (blockIdx.x * 3 + k) * blockDim.x + threadIdx.x;
    if (i < count) out[i] = root(in[i]);
  }
}

template <class Real, class = decltype(Real() + 1)>
__global__ void batched(const Real* in, Real* out, int count) {
  count /= 5;
  in += blockIdx.y * count;
  out = out + blockIdx.y * count;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) {
    if (i % 2 == 0) {
      out[i] += root(in[i]);
      continue;
    }
    out[i] -= -root(in[i]);
  }
}

/// So many calls in a thread that the estimate keeps this kernel's in place, and no other's.
__global__ void manyEach(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float last = 0;
  for (int k = 0; k < 100; ++k)
    if (i < count && k == i % 100) last = root(in[i]);
  if (i < count) out[i] += last;
}

__global__ void fixedBlock(const float* in, float* out, int total, int parts, int most) {
  int i;
  float x;
  for (i = blockIdx.x * 64 + threadIdx.x; i < min(total / parts, most); i += gridDim.x * 64) {
    x = in[i];
    out[i] += root(x);
  }
}

__global__ void accumulates(const float* in, float* out, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x)
    atomicAdd(&out[i % count], root(in[i]));
}

/// Makes its calls with `launch(in, out)`.
template <class Real = float, class Launch>
void run(int line, int count, double outside, Launch launch, double times = 1) {
  const Calls<Real> calls(count, outside);
  launch(calls.in.data, calls.out.data);
  calls.check(line, times);
}

inline void checkKernels(int rows, double outside) {
  const int count = 35 * rows;
  for (const int threads : {16, 100, 256, 1024})
    run(__LINE__, count, outside,
        [&](float* in, float* out) { plain<<<blocksFor(count, threads), threads>>>(in, out, count); });
  run(__LINE__, count, outside, [&](float* in, float* out) {
    volume<<<dim3(2, 3, blocksFor(rows, 4)), dim3(4, 2, 4)>>>(in, out, int3{7, 5, rows});
  });
  run(
      __LINE__, count, outside,
      [&](float* in, float* out) { throughHelpers<<<blocksFor(count, 64), 64>>>(in, out, count); }, 2);
  run(__LINE__, count, outside, [&](float* in, float* out) { strided<<<3, 64>>>(in, out, count); });
  run(
      __LINE__, count, outside,
      [&](float* in, float* out) { throughMembers<<<blocksFor(count, 64), 64>>>(in, out, count, {2}); }, 2);
  run<double>(__LINE__, count, outside,
              [&](double* in, double* out) { strided<double><<<1, 96>>>(in, out, count); });
  run(__LINE__, count, outside, [&](float* in, float* out) {
    stridedImage<<<dim3(2, 3), dim3(16, 4)>>>({in, 35, rows}, {out, 35, rows});
  });
  run(__LINE__, count, outside,
      [&](float* in, float* out) { threeEach<<<blocksFor(count, 3 * 32), 32>>>(in, out, count); });
  run(__LINE__, count, outside, [&](float* in, float* out) { accumulates<<<2, 128>>>(in, out, count); });

  run(__LINE__, count, outside, [&](float* in, float* out) { batched<<<dim3(2, 5), 32>>>(in, out, count); });
  run(__LINE__, 8, outside, [&](float* in, float* out) { manyEach<<<1, 32>>>(in, out, 8); });

  run(__LINE__, count, outside,
      [&](float* in, float* out) { fixedBlock<<<3, 64>>>(in, out, 2 * count + 1, 2, count + 9); });

  const Calls<> first(count, outside), second(count + 1, outside);
  const Array<float> doubled{std::vector<float>(count)};
  statement<<<2, 32>>>(first.in.data, first.out.data, doubled.data, count);
  first.check(__LINE__);
  first.check(__LINE__, doubled.values(), 2);
  twoRegions<<<blocksFor(count, 128), 128>>>(first.in.data, first.out.data, second.in.data, second.out.data,
                                             count);
  twoRegions<<<1, 1>>>(first.in.data, first.out.data, second.in.data + count, second.out.data + count, 1);
  first.check(__LINE__);
  second.check(__LINE__);
}

/// Arguments that make one call depend on another. Only the launch can tell, and it must not defer.
inline void checkAliases() {
  constexpr int kCount = 40;
  const Array<float> chain(std::vector<float>(kCount + 1, 100));
  strided<<<1, 1>>>(chain.data, chain.data + 1, kCount);
  double link = 100;
  for (const float value : chain.values()) {
    REQUIRE(std::fabs(value / link - 1) < 1e-5);
    link = 100 + std::sqrt(link);
  }

  // A block of another size than the loop assumes.
  const Calls<> half(64, 0);
  fixedBlock<<<1, 32>>>(half.in.data, half.out.data, 64, 1, 64);
  REQUIRE(half.out.values()[31] != 0 && half.out.values()[32] == 0);

  // The store before the second region overwrites the first region's input.
  const Calls<> calls(kCount, 0), more(kCount, 1);
  twoRegions<<<1, 64>>>(calls.in.data, calls.in.data, more.in.data, more.out.data, kCount);
  calls.check(__LINE__, calls.in.values(), 1);
  more.check(__LINE__);
}
