// What the CPU computes for a region is what the GPU would, or else it is not sampled.
// RUN: printf 'in[i],in[(i + 1) %%%% n]\n3,4\n' > %t.periodic.csv
// RUN: approxcc fit %s --region periodic -- --approx-force
// RUN: approxcc eval %s --region periodic --input %t.periodic.csv | FileCheck %s --check-prefix=PERIODIC
// RUN: printf 'x,bias,bias != nullptr\n3,4,1\n3,4,0\n' > %t.optional.csv
// RUN: approxcc fit %s --region optional -- --approx-force
// RUN: approxcc eval %s --region optional --input %t.optional.csv | FileCheck %s --check-prefix=OPTIONAL
// RUN: printf 'x\n3\n' > %t.x.csv
// RUN: approxcc fit %s --region specialised -- --approx-force
// RUN: approxcc eval %s --region specialised --input %t.x.csv | FileCheck %s --check-prefix=SPECIALISED
// RUN: not approxcc fit %s --region threshold -- --approx-force 2>&1 | FileCheck %s --check-prefix=THRESHOLD
// RUN: not approxcc fit %s --region quantised -- --approx-force 2>&1 | FileCheck %s --check-prefix=CAST

// PERIODIC: 11,exact
#pragma approx error(5%) range(in, 1, 2)
__device__ float periodic(const float* in, int i, int n) { return in[i] + 2 * in[(i + 1) % n]; }

// OPTIONAL:      7,exact
// OPTIONAL-NEXT: 3,exact
#pragma approx error(20%) range(x, 1, 2) range(bias, 1, 2)
__device__ float optional(float x, const float* bias) { return x + (bias ? *bias : 0); }

// CAST: a cast or a shift leaves the range of its integer, with x = -
#pragma approx range(x, -1, 1)
__device__ float quantised(float x) { return min(static_cast<unsigned>(x * 255), 255U); }

template <class Type> struct Base {
  enum { kFactor = 1 };
};
template <> struct Base<float> {
  enum { kFactor = 100 };
};
template <class Type> struct Traits {
  enum { kFactor = Base<Type>::kFactor };
};
#pragma pack(push, 1)
struct Packed {
  char tag;
  float value;
};
#pragma pack(pop)

// SPECIALISED: 305,exact
#pragma approx error(5%) range(x, 1, 2)
__device__ float specialised(float x) { return x * Traits<float>::kFactor + sizeof(Packed); }

// THRESHOLD: 'limit' decides with its inputs whether it writes an output; name that in in()
#pragma approx range(x, 1, 2)
__device__ void threshold(float x, float limit, float* y) {
  if (x > limit) *y = expf(x);
}
