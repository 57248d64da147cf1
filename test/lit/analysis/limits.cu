// Regions whose loads, stores or control flow generated code could not stand in for.
// RUN: approxcc regions %s -- --extended-lambda | FileCheck %s
__constant__ float table[256];
__device__ float heavy(float x) {
  for (int k = 0; k < 100; ++k) x = cosf(x);
  return x;
}

__global__ void jumps(float* x, int n) {
  for (int i = 0; i < n; ++i) {
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} jumps out of the region
    if ((x[i] = heavy(x[i])) > 1) return;
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} jumps out of the region
    if ((x[i] = heavy(x[i])) > 1) break;
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} jumps out of the region
    if ((x[i] = heavy(x[i])) > 1) continue;
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} a jump or a label
    if ((x[i] = heavy(x[i])) > 1) goto done;
  }
done:;
}

template <bool Early> __device__ float returns(float x) {
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} jumps out of the region
  if constexpr (Early) return heavy(x);
  return x;
}
__device__ float sometimesReturns(float x) {
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} jumps out of the region on some paths only
  if ((x = heavy(x)) > 1) return x;
  return returns<true>(x);
}

#pragma approx // CHECK: [[@LINE]]: aliased: unfitted
__device__ void aliased(const float* in, float* out) {
  out[0] = heavy(*in);
  out[1] = heavy(-*in);
}

#pragma approx // CHECK: [[@LINE]]: restricted: unfitted
__device__ void restricted(const float* __restrict__ in, float* out) {
  out[0] = heavy(*in);
  out[1] = heavy(-*in);
}

#pragma approx // CHECK: [[@LINE]]: sameArray: unfitted
__device__ void sameArray(float* __restrict__ v, int i, int j) {
  v[i] = heavy(v[i]);
  v[j] = heavy(v[j]);
}

#pragma approx // CHECK: :[[@LINE+2]]:{{.*}} whether it writes 'out' is decided by the work
__device__ void decidedStore(float x, float* out) {
  if (heavy(x) > 0.5f) *out = x;
}

// Its own store would let the region write back what it finds, had no barrier let other threads change that since.
struct Phase {
  __device__ ~Phase() { __syncthreads(); }
};
__device__ void scopeEndsLater(float x, float* out) {
  const Phase phase;
  *out = 0;
#pragma approx // CHECK: [[@LINE]]: scopeEndsLater: unfitted
  if (heavy(x) > 0.5f) *out = x;
}
__device__ void scopeEndsBetween(float x, float* out) {
  {
    const Phase phase;
    *out = 0;
  }
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} whether it writes 'out' is decided by the work
  if (heavy(x) > 0.5f) *out = x;
}
__device__ void meet() { Phase(); }
__device__ void calleeMeets(float x, float* out) {
  *out = 0;
  meet();
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} whether it writes 'out' is decided by the work
  if (heavy(x) > 0.5f) *out = x;
}

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} whether it reads 'in' is decided by the work
__device__ float decidedLoad(float x, const float* in) { return heavy(x) > 0.5f ? *in : x; }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} reads 'table' at an index that is computed in the region
__device__ float lookup(float x) { return table[static_cast<int>(heavy(x) * 255)]; }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} writes to 'bins' at an index that is computed in the region
__device__ void scatter(float x, float* bins) { bins[static_cast<int>(heavy(x) * 8)] = x; }

#pragma approx // CHECK: :[[@LINE+3]]:{{.*}} reads 'v' at an index that is computed in the region
__device__ float anyLength(const float* v, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += v[k];
  return sum;
}

#pragma approx // CHECK: :[[@LINE+3]]:{{.*}} it has 129 inputs, and 128 is the most
__device__ float manyInputs(const float* v) {
  float sum = 0;
  for (int k = 0; k < 129; ++k) sum += v[k];
  return sum;
}

#pragma approx // CHECK: :[[@LINE+2]]:{{.*}} it has 65 outputs, and 64 is the most
__device__ void manyOutputs(float x, float* v) {
  for (int k = 0; k < 65; ++k) v[k] = heavy(x) * k;
}

#pragma approx // CHECK: [[@LINE]]: most: unfitted
__device__ void most(const float* __restrict__ in, float* out) {
  for (int k = 0; k < 64; ++k) out[k] = heavy(in[k]);
}

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} 'deep' recurses
__device__ float deep(float x) { return x < 1 ? x : deep(x / 2) + 1; }

#pragma approx // CHECK: it returns a pointer or a reference
__device__ const float& larger(const float& a, const float& b) { return a > b ? a : b; }

#pragma approx // CHECK: it has no output
__device__ void idle(float x) { heavy(x); }

#pragma approx // CHECK: it has no input
__device__ float fixed() { return heavy(1); }

#pragma approx // CHECK: it is not device code
float onHost(float x) { return x; }

#pragma approx // CHECK: it is a whole kernel
__global__ void kernel(float* x) {
#pragma approx // CHECK: it is a declaration
  const float y = heavy(*x);
    *x = y;
#pragma unroll 2
#pragma approx // CHECK: its pragma parts a loop from the pragma above
  for (int k = 0; k < 4; ++k) *x = heavy(*x);
}

#pragma approx // CHECK: move it to the function's definition
__device__ float declared(float x);

template <class Function> __global__ void each(float* x, Function f) {
#pragma approx // CHECK-COUNT-2: its instantiations differ in an argument that cannot be named here
  *x = f(*x);
}
void launch(float* x) {
  each<<<1, 1>>>(x, [] __device__(float v) { return heavy(v); });
  each<<<1, 1>>>(x, [] __device__(float v) { return -heavy(v); });
}
