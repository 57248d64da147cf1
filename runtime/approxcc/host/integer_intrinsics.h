// CUDA's integer functions and intrinsics.
#pragma once

#define APPROXCC_MIN_MAX(prefix, Result, A, B)                                                               \
  inline Result prefix##min(A a, B b) { return static_cast<Result>(a) < static_cast<Result>(b) ? a : b; }    \
  inline Result prefix##max(A a, B b) { return static_cast<Result>(a) > static_cast<Result>(b) ? a : b; }
#define APPROXCC_SIGNS(Signed, Unsigned)                                                                     \
  APPROXCC_MIN_MAX(, Signed, Signed, Signed)                                                                 \
  APPROXCC_MIN_MAX(, Unsigned, Unsigned, Unsigned)                                                           \
  APPROXCC_MIN_MAX(, Unsigned, Signed, Unsigned)                                                             \
  APPROXCC_MIN_MAX(, Unsigned, Unsigned, Signed)

namespace approxcc::host {

inline unsigned long long joined(unsigned low, unsigned high) {
  return static_cast<unsigned long long>(high) << 32 | low;
}

} // namespace approxcc::host

APPROXCC_SIGNS(int, unsigned)
APPROXCC_SIGNS(long, unsigned long)
APPROXCC_SIGNS(long long, unsigned long long)
APPROXCC_MIN_MAX(u, unsigned, unsigned, unsigned)
APPROXCC_MIN_MAX(ll, long long, long long, long long)
APPROXCC_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
#undef APPROXCC_SIGNS
#undef APPROXCC_MIN_MAX

inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }

inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int bit = 0; bit < 64; ++bit) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= (approxcc::host::joined(low, high) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return approxcc::host::joined(low, high) << umin(shift, 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return approxcc::host::joined(low, high) >> umin(shift, 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

inline int __mulhi(int a, int b) { return static_cast<long long>(a) * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return static_cast<__int128>(a) * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline int __mul24(int a, int b) { return static_cast<long long>(a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

inline int __hadd(int a, int b) { return (static_cast<long long>(a) + b) >> 1; }
inline int __rhadd(int a, int b) { return (static_cast<long long>(a) + b + 1) >> 1; }
inline unsigned __uhadd(unsigned a, unsigned b) { return (static_cast<long long>(a) + b) >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return (static_cast<long long>(a) + b + 1) >> 1; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }
