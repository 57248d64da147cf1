// One thread's arithmetic, against the host's.
#pragma once

#include "check.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfenv>
#include <cmath>
#include <cstring>

using Bits = unsigned long long;

template <class To, class From> __host__ __device__ To cast(From from) {
  To to{};
  memcpy(static_cast<void*>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

template <class Real> __host__ __device__ Bits bits(Real value) {
  return value != value ? ~0ULL : cast<Bits>(value);
}

struct Record {
  signed char small;
  double wide;
  short parts[3];
};

__noinline__ __host__ __device__ Record recurse(Record record, unsigned depth) {
  if (depth > 0) record = recurse(record, depth - 1);
  record.parts[depth % 3] += record.small;
  return record;
}

#ifdef __CUDA_ARCH__
#define EITHER(device, host) (device)
#else
#define EITHER(device, host) (host)
#endif
#define ROUNDED(mode, device, host) EITHER(bits(device), rounded(mode, [&] { return host; }))

template <class Compute> Bits rounded(int mode, Compute compute) {
  std::fesetround(mode);
  const volatile auto result = compute();
  std::fesetround(FE_TONEAREST);
  return bits(+result);
}

constexpr int kMostResults = 80;

/// The toolkit's host code for 16-bit floats is the reference for those.
__host__ __device__ void computeExactly(Bits a, Bits b, Bits* out) {
  const int i = a, j = b >> b % 32;
  const unsigned u = a, v = b, shift = b % 32;
  const volatile long long k = a;
  const volatile float x = cast<float>(u), y = cast<float>(v), near = i / 65536.0f;
  const volatile double p = cast<double>(a), q = j;
  const __half h = cast<__half>(a), g = cast<__half>(b);
  const __half2 pair = __hadd2(cast<__half2>(u), cast<__half2>(v));
  const Record record = recurse({static_cast<signed char>(a), q, {1, 2, 3}}, b % 5);
  const Bits results[] = {
      a * b + u,
      a / (b >> 20 | 1),
      a % (v | 1),
      Bits(k / (j / 2 * 2 + 3LL)),
      Bits(i / 7),
      Bits(i % 1000),
      Bits(k >> b % 64),
      Bits(i >> shift),
      u >> shift,
      u << shift,
      Bits(1LL * i * j),
      Bits(short(a) * char(b)),
      Bits(i < j ? i : j),
      u > v ? u : v,
      Bits(k < j),
      Bits((unsigned __int128)a * b >> 64),
      Bits(((__int128)k * j + b) >> 64),
      u << shift | u >> (-shift & 31),
      Bits(i << 3 >> 20),
      Bits(EITHER(__popcll(a), __builtin_popcountll(a))),
      Bits(EITHER(__clz(j | 1), __builtin_clz(j | 1))),
      Bits(EITHER(__ffs(j), __builtin_ffs(j))),
      EITHER(__byte_perm(u, v, 0x0123), __builtin_bswap32(u)),
      Bits(record.parts[0] + 3 * record.parts[1] + 9 * record.parts[2]),
      bits(record.wide),
      bits(x + y),
      bits(x * y),
      bits(x / y),
      bits(sqrtf(x)),
      bits(fmaf(x, y, near)),
      bits(fmaxf(x * y, near + 0.1f)),
      bits(p / q),
      bits(fma(p, q, p)),
      bits(sqrt(p)),
      bits(float(p)),
      bits(float(k)),
      bits(double(a)),
      bits(copysignf(x, y)),
      Bits(x < y),
      Bits(!(x >= y)),
      Bits(p == p),
      Bits(int(near)),
      bits(rintf(near)),
      bits(floorf(near)),
      bits(ceil(q / 3)),
      ROUNDED(FE_TOWARDZERO, __fadd_rz(x, y), x + y),
      ROUNDED(FE_UPWARD, __fmul_ru(x, y), x * y),
      ROUNDED(FE_DOWNWARD, __ddiv_rd(p, q), p / q),
      ROUNDED(FE_UPWARD, __double2float_ru(p), float(p)),
      ROUNDED(FE_TOWARDZERO, __ll2float_rz(k), float(k)),
      ROUNDED(FE_DOWNWARD, __ll2double_rd(k), double(k)),
      bits(EITHER(__saturatef(x), x > 1   ? 1
                                  : x > 0 ? x
                                          : 0.0f)),
      Bits(EITHER(__float2int_rz(x), x != x ? 0 : int(fmax(-0x1p31, fmin(0x1p31 - 1, double(x)))))),
      bits(__half2float(__float2half_rn(near))),
      bits(__half2float(__float2half_rd(x))),
      bits(__half2float(__float2half_rz(x))),
      bits(__half2float(__double2half(q * 0x1p-40))),
      bits(__bfloat162float(__float2bfloat16_rn(x))),
      bits(__half2float(__hmul(h, g))),
      bits(__half2float(__hmax(h, g))),
      Bits(__hlt(h, g)),
      bits(__low2float(pair)),
      bits(__high2float(pair)),
      bits(__high2float(__floats2half2_rn(x, near)))};
  static_assert(sizeof results <= kMostResults * sizeof(Bits));
  for (const Bits result : results) *out++ = result;
}

/// These go through the approximate instructions, and through long reductions of large angles.
__host__ __device__ void computeNearly(float x, double* out) {
  const double results[] = {expf(x),       logf(x), sinf(x * 1e6f), tanhf(x),
                            powf(x, 1.7f), erff(x), cos(x * 1e12),  log(1.0 + x)};
  for (const double result : results) *out++ = result;
}

__global__ void compute(const Bits* inputs, Bits* exact, double* near) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  computeExactly(inputs[2 * i], inputs[2 * i + 1], exact + i * kMostResults);
  computeNearly((i + 1) / 256.0f, near + i * 8);
}

void arithmetic() {
  constexpr int kCount = 2000;
  const Bits corners[] = {
      0, 1, ~0ULL, 1ULL << 63 | 0x80000000, 0x7ff000007f800000, 0x3ff000003f800000, 0x7c00fc00, 0x007fffff};
  std::vector<Bits> inputs;
  for (const Bits a : corners)
    for (const Bits b : corners) inputs.insert(inputs.end(), {a, b});
  while (inputs.size() < 2 * kCount) inputs.push_back(Bits(mrand48()) << 32 ^ unsigned(mrand48()));
  Bits* const exact = onDevice(std::vector<Bits>(kCount * kMostResults));
  double* const near = onDevice(std::vector<double>(kCount * 8));
  compute<<<kCount / 100, 100>>>(onDevice(inputs), exact, near);
  const std::vector<Bits> exacts = onHost(exact, kCount * kMostResults);
  const std::vector<double> nears = onHost(near, kCount * 8);
  for (int i = 0; i < kCount; ++i) {
    Bits expected[kMostResults] = {};
    double nearly[8];
    computeExactly(inputs[2 * i], inputs[2 * i + 1], expected);
    computeNearly((i + 1) / 256.0f, nearly);
    for (int r = 0; r < kMostResults; ++r) {
      if (exacts[i * kMostResults + r] == expected[r]) continue;
      std::printf("result %d of %llx and %llx is %llx, not %llx\n", r, inputs[2 * i], inputs[2 * i + 1],
                  exacts[i * kMostResults + r], expected[r]);
    }
    for (int r = 0; r < 8; ++r) CHECK(std::fabs(nears[i * 8 + r] - nearly[r]) <= 1e-6 * std::fabs(nearly[r]));
  }
}
