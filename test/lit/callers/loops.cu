// A call is named if every way out of a loop needs its result.
// RUN: approxcc regions %s -- --approx-force -arch=sm_90 | FileCheck %s --implicit-check-not='its result'
#pragma approx range(x, 1, 2)
__device__ float f(float x) { return powf(x, x); }
__global__ void harmless(float* a) { *a = f(*a); }

// CHECK: f: unfitted
__global__ void condition(float* a, float x) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides the exit of a loop that has no other bound (line [[@LINE+1]])
  while (fabsf(f(x) - *a) > 1e-6f) x *= 0.999f;
  *a = f(x);
}
__global__ void breaks(float* a, float x) {
  for (int rounds = 0;; ++rounds) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
    const float miss = f(x) - *a;
    if (fabsf(miss) < 1e-6f) break;
    x -= miss / 3;
    a[1] = rounds;
  }
}
__device__ float returns(float x, float target) {
  while (true) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
    const float next = x - (f(x) - target) / 3;
    if (next == x) return x;
    x = next;
  }
}
__global__ void lateExit(float* a, float x) {
  float before;
  do {
    before = x;
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
    x = f(x) / 2;
  } while (fabsf(x - before) > 1e-6f);
  *a = returns(x, *a);
}
__global__ void flag(float* a, float x) {
  bool isDone = false;
  while (!isDone) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
    if (f(x) < *a) isDone = true;
    x *= 0.99f;
  }
}
__global__ void clearedFlag(float* a, int n) {
  for (bool isDone = false; !isDone;) {
    isDone = true;
    for (int j = 0; j < n; ++j)
      // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
      if (f(a[j]) > 2) a[j] *= 0.99f, isDone = false;
  }
}
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
__device__ bool isFar(float x) { if (f(x) > 1.5f) return true; return false; }
__global__ void predicate(float* a) { while (isFar(*a)) *a *= 0.99f; }
__global__ void skips(float* a) {
  for (;;) {
    *a *= 0.99f;
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
    if (f(*a) > 2) continue;
    break;
  }
}
__global__ void countsHits(float* a) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
  for (int hits = 0, i = 0; hits < 10; ++i) if (f(a[i]) > 3.99f) ++hits;
}
__global__ void leastRounds(float* a) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
  for (int k = 0; k < 3 || f(*a) > 2; ++k) *a *= 0.99f;
}
__global__ void fixedExit(float* a, float x, bool isOn) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
  while (isOn && f(x) > 2) x *= 0.99f;
  *a = x;
}
__global__ void outerCounter(float* a, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
    while (i < n && f(a[i]) > 2) a[i] *= 0.99f;
}

__global__ void votes(float* a, float x) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
  while (__any_sync(~0U, f(x) > 2)) x *= 0.99f;
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: its result decides
  for (int k = 0; f(x *= 0.99f) > *a; ++k) if (k > 50) __trap();
}

// Each of these has another bound.
__global__ void capped(float* a, float x) {
  for (int k = 0; k < 50 && fabsf(f(x) - *a) > 1e-6f; ++k) x *= 0.999f;
  for (int k = 0; k < 50; ++k) {
    const float next = x - (f(x) - *a) / (f(x) * (1 + logf(x)));
    if (fabsf(next - x) < 1e-6f) break;
    x = next;
  }
  for (int k = 0;;) {
    if (f(x) < *a) break;
    if (++k > 50) break;
    x *= 0.99f;
  }
  int left = 50;
  do x *= 0.99f; while (f(x) > *a && left--);
  for (bool isDone = false; !isDone; ++left) isDone = f(x *= 0.99f) < *a || left > 50;
  for (bool isDone = false; !isDone;) {
    if (f(x *= 0.99f) < *a) isDone = true;
    if (--left == 0) isDone = true;
  }
  *a = x;
}
__global__ void interval(float* a) {
  float low = 1, high = 2;
  while (high - low > 1e-4f) {
    const float middle = (low + high) / 2;
    if (f(middle) > *a) high = middle; else low = middle;
  }
  *a = low;
}
__global__ void others(float* a, const float* end, int* queue, int n) {
  for (float t = 1; t < 2; t += 0.1f) if (f(t) > *a) break;
  for (const float* p = a; p != end && f(*p) < 3; ++p) {}
  for (int i; (i = atomicAdd(queue, 1)) < n;) if (f(a[i]) > 3) return;
  const int steps = 10 * f(*a);
  for (int k = 0; k < steps; ++k) a[k] = 0;
  do { if (f(*a) > 2) break; *a = 0; } while (false);
}

// CHECK: inKernel: exact
// CHECK: exact {{.*}}:[[@LINE+5]]:{{[0-9]+}}: its result decides
// CHECK: reason at {{.*}}:[[@LINE+4]] its result decides {{.*}}, and it has no call that may be approximated
__global__ void inKernel(float* a, float x) {
  for (float y = 9; y > *a; x *= 0.99f) {
#pragma approx range(x, 1, 2)
    y = powf(x, x) + lgammaf(x) + erfcf(x) + powf(x, 1.3f);
  }
}
