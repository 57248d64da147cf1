// Blocks and loops in kernels: live locals, updates, stores on some paths, and loads that must stay guarded.
// RUN: %regions
#include "Inputs/program.h"

__global__ void relax(const float* load, float* level, float* excess, float stiffness) {
  const int i = threadNumber();
  // CHECK:      relax: unfitted
  // CHECK-NEXT:   inputs load[i], level[i], stiffness
  // CHECK-NEXT:   outputs level[i], excess[i]
#pragma approx error(2%) range(load, -1, 1) range(level, 1, 2) range(stiffness, 1, 3)
  {
    const float force = load[i];
    const float moved = level[i] + tanhf(force / stiffness);
    const bool pushes = force > 0.25f;
    level[i] = moved;
    if (pushes) excess[i] = sqrtf(moved);
  }
}

__global__ void accumulate(const float* x, float* sums) {
  float scratch, sum = x[threadNumber()], rate = 2 - sum;
  int k;
  // CHECK:      tail: unfitted
  // CHECK-NEXT:   inputs sum, rate
  // CHECK-NEXT:   outputs sum{{$}}
#pragma approx name(tail) error(2%) range(sum, 0, 1) range(rate, 1, 2)
#pragma unroll 4
  for (k = 1; k < 20; ++k) {
    scratch = expf(-rate * k);
    sum += scratch;
  }
  for (k = 0; k < 2; ++k) {
    scratch = sum;
    sums[threadNumber()] = scratch;
  }
}

// The last block reaches past the arrays, and the first thread has no left neighbour.
__global__ void bounded(const float* x, float* y, int count) {
  const int i = threadNumber();
  // CHECK:      bounded: unfitted
  // CHECK-NEXT:   inputs x[i - 1], x[i]{{$}}
  // CHECK-NEXT:   outputs y[i]
#pragma approx error(2%) range(x, 1, 2)
  if (i > 0 && i < count) y[i] = logf(x[i - 1] + x[i]);
}

struct Body {
  double position;
  float speed;
  int tag;
};
// Constants, and values that only pass through, are stored exactly.
// CHECK:      slowed: unfitted
// CHECK-NEXT:   inputs body.speed{{$}}
// CHECK-NEXT:   outputs return.speed{{$}}
#pragma approx error(2%) range(body.speed, 1, 2)
__device__ Body slowed(Body body, float* alarm) {
  if (body.speed > 1.9f) *alarm = 1;
  body.speed = sqrtf(body.speed);
  return body;
}
__global__ void slow(const float* x, float* speeds, double* positions, float* alarms) {
  const int i = threadNumber();
  const Body body = slowed({1e12 + x[i], x[i], i}, &alarms[i]);
  speeds[i] = body.speed;
  positions[i] = body.position + body.tag;
}

__device__ float unbraced(float x, bool wanted) {
  float y = 0;
  if (wanted)
  // CHECK:      unbraced: unfitted
  // CHECK-NEXT:   inputs x
  // CHECK-NEXT:   outputs y
#pragma approx error(2%) range(x, 0, 1)
    y = cosf(x);
  else y = -77;
  return y;
}
__global__ void branch(const float* x, float* y) { y[threadNumber()] = unbraced(x[threadNumber()], blockIdx.x % 2 == 0); }

// Statements that end by returning.
template <class Real> __device__ Real rootOf(Real x, bool wanted) {
  if (wanted)
  // CHECK:      rootOf{{.*}}: unfitted
  // CHECK-NEXT:   inputs x
  // CHECK-NEXT:   outputs return{{$}}
#pragma approx error(2%) range(x, 1, 2)
    return sqrt(x);
  else return -77;
}
__device__ float2 bothRoots(float x, float* halves) {
  if (threadIdx.x == 5) return {-77, -77};
  // CHECK:      bothRoots: unfitted
  // CHECK-NEXT:   inputs x
  // CHECK-NEXT:   outputs return.x, return.y, halves[threadIdx.x]
#pragma approx error(2%) range(x, 1, 2)
  {
    halves[threadIdx.x] = sqrtf(x + 1) / 2;
    if (x > 3) return {x, x};
    return {sqrtf(x), cbrtf(x)};
  }
}
__global__ void roots(const float* x, float* square, float* cube, float* halves) {
  const int i = threadNumber();
  square[i] = rootOf(x[i], blockIdx.x % 2 == 0);
  cube[i] = bothRoots(x[i], halves + blockIdx.x * kBlock).y;
}

int main() {
  float *level = between(1, 2), *excess = untouched(), *sums = untouched(), *y = untouched(kCount - 50), *z = untouched();
  relax<<<kBlocks, kBlock>>>(between(-1, 1), level, excess, 2);
  accumulate<<<kBlocks, kBlock>>>(between(0, 1), sums);
  bounded<<<kBlocks, kBlock>>>(between(1, 2, kCount - 50), y, kCount - 50);
  branch<<<kBlocks, kBlock>>>(between(0, 1), z);
  approximate("level", level), approximate("excess", excess), approximate("sums", sums);
  approximate("bounded", y, kCount - 50), approximate("unbraced", z);

  float *speeds = untouched(), *alarms = untouched();
  double* positions = untouched<double>();
  slow<<<kBlocks, kBlock>>>(between(1, 2), speeds, positions, alarms);
  approximate("speeds", speeds), exact("positions", positions), exact("alarms", alarms);

  float *square = untouched(), *cube = untouched(), *halves = untouched();
  roots<<<kBlocks, kBlock>>>(between(1, 2), square, cube, halves);
  approximate("square", square), approximate("cube", cube), approximate("halves", halves);
}
