// Each call whose result is differenced with another's is named, whatever the way between them.
// RUN: approxcc regions %s -- --approx-force -arch=sm_90 --extended-lambda | FileCheck %s --implicit-check-not='its result'
#include <cuda/std/array>
#include <cuda/std/utility>
#include <cuda_fp16.h>

#pragma approx range(x, 1, 2) range(y, 1, 2)
__device__ float f(float x, float y) { return powf(x, y); }
__global__ void harmless(float* a) { *a = f(a[0], a[1]); }

// CHECK: f: unfitted
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result is differenced with another call's at nearby inputs (line [[@LINE+1]])
__global__ void forward(float* a, float h) { *a = (f(a[0] + h, a[1]) - f(a[0], a[1])) / h; }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void relative(float* a) { *a = f(*a * 1.001f, 2) - f(*a, 2); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void uneven(float* a, float up, float down) { *a = f(*a + up, 2) - f(*a - down, 2); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void constants(float* a) { *a = f(*a, 1.51f) - f(*a, 1.5f); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void scaledFirst(float* a, float h) { *a = f(*a + h, 2) / (2 * h) + -f(*a - h, 2) / (2 * h); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void logarithms(float* a, float h) { *a = logf(f(*a + h, 2)) - logf(f(*a, 2)); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void neighbours(float* b, const float* a) { b[threadIdx.x] = f(a[threadIdx.x + 1], 2) - f(a[threadIdx.x], 2); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void intrinsic(float* a, float h) { *a = fmaf(-1, f(*a, 2), f(*a + h, 2)); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void halves(__half* b, float x, float h) { *b = __half(f(x + h, 2)) - __half(f(x, 2)); }

__global__ void wideStencil(float* a, float h) {
  // CHECK-COUNT-5: :[[@LINE+1]]:{{[0-9]+}}: its result
  *a = -f(*a + 2 * h, 2) + 16 * f(*a + h, 2) - 30 * f(*a, 2) + 16 * f(*a - h, 2) - f(*a - 2 * h, 2);
}
__global__ void laplacian(float* a, float x, float y, float h) {
  // CHECK-COUNT-5: :[[@LINE+1]]:{{[0-9]+}}: its result
  *a = f(x + h, y) + f(x - h, y) + f(x, y + h) + f(x, y - h) - 4 * f(x, y);
}
__global__ void weights(float* a, float x, float h) {
  const float stencil[] = {1, -2, 1};
  float sum = 0;
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result
  for (int k = 0; k < 3; ++k) sum += stencil[k] * f(x + (k - 1) * h, 2);
  *a = sum;
}
__global__ void sides(float* a, float x, float h) {
  float sum = 0;
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result
  for (const int side : {-1, 1}) sum += side * f(x + side * h, 2);
  *a = sum;
}
__global__ void previousRound(float* a, float dt, int n) {
  float before = 0;
  for (int k = 0; k < n; ++k) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result {{.*}} (line [[@LINE+2]])
    const float now = f(1 + k * dt, 2);
    a[k] = now - before;
    before = now;
  }
}
__global__ void secant(float* a) {
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  float x0 = *a, x1 = x0 + 0.1f, y0 = f(x0, 2), y1 = f(x1, 2);
  for (int k = 0; k < 8; ++k) {
    const float next = x1 - y1 * (x1 - x0) / (y1 - y0);
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result
    x0 = x1, y0 = y1, x1 = next, y1 = f(next, 2);
  }
  *a = x1;
}
__global__ void array(float* a, float x, float h) {
  float values[8];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result
  for (int k = 0; k < 8; ++k) values[k] = f(x + k * h, 2);
  for (int k = 0; k < 7; ++k) a[k] = values[k + 1] - values[k];
}
__global__ void shared(float* a) {
  __shared__ float tile[33];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result
  tile[threadIdx.x] = f(a[threadIdx.x], 2);
  __syncthreads();
  a[threadIdx.x] = tile[threadIdx.x + 1] - tile[threadIdx.x];
}
__global__ void lanes(float* a) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result
  const float own = f(a[threadIdx.x], 2);
  a[threadIdx.x] = __shfl_down_sync(~0U, own, 1) - own;
}

struct Bracket {
  float low, high, other;
  __device__ float width() const { return high - low; }
};
__global__ void fields(float* a, float x, float h) {
  Bracket bracket;
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  bracket.low = f(x, 2), bracket.high = f(x + h, 2);
  bracket.other = f(x + 2 * h, 2);
  const Bracket copy = bracket;
  a[0] = copy.width(), a[1] = copy.other;
}
__global__ void libraryTypes(float* a, float x, float h) {
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  const cuda::std::array<float, 2> ends = {f(x, 2), f(x + h, 2)};
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  const float2 both = make_float2(f(x, 1), f(x + h, 1));
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  const auto [low, high] = cuda::std::make_pair(f(1, x), f(1, x + h));
  a[0] = ends[1] - ends[0], a[1] = both.y - both.x, a[2] = high - low;
}

// The call that is named is the innermost that no harmless one goes through.
__device__ void put(float x, float& result) { result = 3 * f(x, 2); }
__global__ void stores(float* a) { put(a[0], a[1]); }
__global__ void outParameters(float* a, float h) {
  float up, down;
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  put(*a + h, up), put(*a - h, down);
  *a = up - down;
}
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result
__device__ float loss(float x, float target) { const float miss = f(x, 2) - target; return miss * miss; }
__global__ void gradient(float* a, float h) { *a = loss(a[0] + h, a[1]) - loss(a[0], a[1]); }

template <class Function> __device__ float slope(Function function, float x) { return function(x + 1e-3f) - function(x); }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result {{.*}} (line [[@LINE-1]])
__global__ void lambda(float* a, float y) { *a = slope([=](float x) { return f(x, y); }, *a); }

// A library, which is not followed, may call this.
void onHost(float* a, float h) {
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  auto each = [=] __device__(int i) { a[i] = f(a[i] + h, 2) - f(a[i], 2); };
}

// CHECK: inStatement: unfitted
__device__ float inStatement(float x) {
  float y;
#pragma approx range(x, 1, 2)
  y = powf(x, x);
  return y + 1;
}
__global__ void plainStatement(float* a) { *a = inStatement(*a); }
// CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
__global__ void statements(float* a, float h) { *a = inStatement(*a + h) - inStatement(*a); }

// CHECK: polar: unfitted
#pragma approx range(angle, 0, 1)
__device__ void polar(float angle, float* x, float* y) { *x = cosf(powf(angle, 3)), *y = sinf(powf(angle, 3)); }
__global__ void outputs(float* a, float h) {
  float x[4], y[4];
  // CHECK-COUNT-2: :[[@LINE+1]]:{{[0-9]+}}: its result
  polar(*a, x, y), polar(*a + h, x + 1, y + 1);
  polar(*a, x + 2, y + 2), polar(*a + h, x + 3, y + 3);
  a[0] = x[1] - x[0], a[1] = x[2] - y[3];
}
