// Which values are inputs and outputs, and what a region is estimated to cost.
// RUN: approxcc regions %s | FileCheck %s --match-full-lines
#include <algorithm>
#include <cuda/std/complex>

__device__ float heavy(float x) {
  for (int k = 0; k < 100; ++k) x = cosf(x);
  return x;
}

// A loop's bound, and a test that ends it, decide the result without entering the arithmetic.
// CHECK:      inputs x, steps, tolerance
// CHECK-NEXT: outputs return
#pragma approx
__device__ float control(float x, int steps, float tolerance, float unused) {
  for (int k = 0; k < steps; ++k) {
    const float next = heavy(x);
    if (fabsf(next - x) < tolerance) break;
    x = next;
  }
  return x;
}

// A dependence that appears only late in a loop, through an array and a pointer.
// CHECK: inputs x, y
#pragma approx
__device__ float delayed(float x, float y) {
  float line[40] = {y};
  float* end = line + 39;
  while (x > 1) {
    for (int k = 39; k > 0; --k) line[k] = line[k - 1];
    x /= 2;
  }
  return *end;
}

// CHECK:      inputs a, b, bits
#pragma approx
__device__ float library(float a, float b, float bits) {
  const cuda::std::complex<float> z(a, std::min(a, b));
  return heavy((z * z).real()) + (*reinterpret_cast<int*>(&bits) >> 23);
}

// A library's own names for its members may change, so they are numbered.
// CHECK:      inputs z[0], z[1]
// CHECK-NEXT: outputs return[0], return[1]
#pragma approx
__device__ cuda::std::complex<float> hidden(cuda::std::complex<float> z) { return {heavy(z.real()), heavy(z.imag())}; }

__managed__ float gain;
// CHECK: inputs x, gain
#pragma approx
__device__ float managed(float x) { return heavy(gain * x); }

struct Particle {
  float position, speed;
  int tag;
};
// Members that are only copied back are neither inputs nor outputs.
// CHECK:      inputs all[i].speed
// CHECK-NEXT: outputs all[i].position
#pragma approx
__device__ void copied(Particle* all, int i) {
  Particle one = all[i];
  one.position = heavy(one.speed);
  all[i] = one;
}

// CHECK:      inputs x
// CHECK-NEXT: outputs return, slope
#pragma approx
__device__ float optional(float x, float* slope) {
  if (slope) *slope = heavy(-x);
  return heavy(x);
}

// CHECK: inputs image[y * pitch][x]
#pragma approx
__device__ float pitched(float* image, size_t pitch, int x, int y) {
  return heavy(reinterpret_cast<float*>(reinterpret_cast<char*>(image) + y * pitch)[x]);
}

__global__ void liveness(float* data, int n) {
  float carried = 0, dead, seen, hidden, reset;
  float* alias = &hidden;
  for (int i = 0; i < n; ++i) {
    // `carried` is read by the next iteration, and `hidden` through a pointer.
    // CHECK:      inputs data[i], carried
    // CHECK-NEXT: outputs carried, seen, hidden
#pragma approx
    {
      dead = heavy(data[i] + carried);
      carried = dead / 2;
      seen = dead * 2;
      hidden = dead * 3;
      reset = dead;
    }
    reset = 1;
    data[i] = seen + *alias + reset;
  }
  // CHECK: outputs seen
#pragma approx out(seen)
  seen = hidden = heavy(static_cast<float>(n));
  data[0] = seen;
}

// CHECK: {{.*}}: few: exact
#pragma approx range(x, 0, 1)
__device__ float few(float x) { return x * x + 1; }

template <class Real> __device__ Real call(Real spot, Real years, Real vol) {
  const Real deviation = vol * sqrt(years), upper = (log(spot) + Real(0.02) * years) / deviation + deviation / 2;
  return spot * normcdf(upper) - exp(Real(-0.02) * years) * normcdf(upper - deviation);
}
// CHECK: {{.*}}: inFloat: exact
#pragma approx
__device__ float inFloat(float spot, float years, float vol) { return call(spot, years, vol); }
// CHECK: {{.*}}: inDouble: unfitted
#pragma approx
__device__ double inDouble(double spot, double years, double vol) { return call(spot, years, vol); }

// A range says how long a loop is, and a condition that must be evaluated anyway is no saving.
// CHECK: {{.*}}: brief: exact
#pragma approx range(steps, 1, 3)
__device__ float brief(float x, int steps) {
  for (int k = 0; k < steps; ++k) x = x * x + 1;
  return x;
}
// CHECK: {{.*}}: lengthy: unfitted
#pragma approx range(steps, 5000, 10000)
__device__ float lengthy(float x, int steps) {
  for (int k = 0; k < steps; ++k) x = x * x + 1;
  return x;
}
// CHECK: {{.*}}: repeated: exact
#pragma approx
__device__ void repeated(double x, double* y) {
  const double power = pow(pow(x, 1.5), x);
  if (power > 1) *y = power;
}

// Arithmetic on constants is folded, so it is no saving either.
// CHECK: {{.*}}: folded: exact
#pragma approx
__device__ float folded(float x) {
  float sum = 0;
  for (int k = 1; k <= 40; ++k) sum += x * (1.f / k / (k + 1));
  return sum;
}

// A window comes from the cache, and its indices share their work. Rows that lie apart come from memory.
__device__ int reflect(int i, int size) {
  if (i < 0) i = -i - 1;
  if (i >= size) i = 2 * size - i - 1;
  return i;
}
template <int Roots> __device__ float window(const float* in, int x, int y, int width, int height) {
  float sum = 0;
  for (int dy = -3; dy <= 3; ++dy)
    for (int dx = -3; dx <= 3; ++dx) {
      const float pixel = in[reflect(y + dy, height) * width + reflect(x + dx, width)];
      sum += Roots == 0 ? pixel : sqrtf(pixel);
    }
  return sum;
}
// CHECK:      {{.*}}: box: exact
// CHECK-NEXT:   inputs in[reflect(y - 3, height) * width + reflect(x - 3, width)],{{.*}}
// CHECK:        reason {{.*}} the cheapest network {{.*}}
#pragma approx
__device__ float box(const float* in, int x, int y, int width, int height) { return window<0>(in, x, y, width, height); }
// CHECK: {{.*}}: roots: unfitted
#pragma approx
__device__ float roots(const float* in, int x, int y, int width, int height) { return window<1>(in, x, y, width, height); }
// CHECK: {{.*}}: rows: exact
// CHECK:   reason {{.*}} moving its 200 bytes {{.*}}
#pragma approx
__device__ float rows(const float* in, int i, int count) {
  float sum = 0;
  for (int k = 0; k < 49; ++k) sum += sqrtf(in[k * count + i]);
  return sum;
}

// A local that keeps its first value unless the loop converges.
__device__ float converges(float a) {
  float root = -1;
  // CHECK:      {{.*}}: converges: unfitted
  // CHECK-NEXT:   inputs a, root
  // CHECK-NEXT:   outputs root
#pragma approx
  for (float x = a; x > 0; x = (x + cosf(a / x)) / 2)
    if (fabsf(x * x - a) < 1e-6f) {
      root = x;
      break;
    }
  return root;
}
