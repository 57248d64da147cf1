// Only the bytes that really move can hide a region's work.
// RUN: approxcc regions %s -- -arch=sm_90 --approx-technique=math | FileCheck %s

struct Four {
  double x, y, z, w;
};

__device__ double bell(double a, double b, double c, double d, double e) {
  return exp(a * b + c) * cos(d + e) / a;
}

// CHECK: parameters: unfitted
__global__ void parameters(double* out, double a, double b, double c, double d) {
  const int i = threadIdx.x;
#pragma approx
  out[i] = bell(a, b, c, d, i);
}

// CHECK: loaded: exact
// CHECK: moving its 48 bytes
__global__ void loaded(double* out, const double (*in)[5]) {
  const int i = threadIdx.x;
  const double a = in[i][0], b = in[i][1], c = in[i][2], d = in[i][3], e = in[i][4];
#pragma approx
  out[i] = bell(a, b, c, d, e);
}

// CHECK: sharedByAll: unfitted
__global__ void sharedByAll(double* out, const double* own, const Four* all, int count) {
  const int i = threadIdx.x;
  double sum = 0;
  for (int j = 0; j < count; ++j)
#pragma approx
    sum += bell(own[i], all[j].x, all[j].y, all[j].z, all[j].w);
  out[i] = sum;
}

// CHECK: strided: exact
// CHECK: moving its 40 bytes
__global__ void strided(double* out, const Four* in, int count, double a) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    const Four v = in[i];
#pragma approx
    out[i] = bell(a, v.x, v.y, v.z, v.w);
  }
}

// CHECK: inLoopOnly: unfitted
#pragma approx
__device__ double inLoopOnly(double a, double b, double c, double d, double e) { return bell(a, b, c, d, e); }
// CHECK: alsoStreamed: exact
#pragma approx
__device__ double alsoStreamed(double a, double b, double c, double d, double e) { return bell(a, b, c, d, e); }
// CHECK: hiddenLoads: exact
#pragma approx
__device__ double hiddenLoads(double a, double b, double c, double d, double e) { return bell(a, b, c, d, e); }

__global__ void iterate(double* out, double a, int count) {
  double x = out[threadIdx.x];
  for (int j = 0; j < count; ++j) x = inLoopOnly(a, a, x, x, j) + alsoStreamed(a, a, x, x, j);
  out[threadIdx.x] = x;
}

__global__ void stream(double* out, const Four* in) {
  const Four v = in[threadIdx.x];
  out[threadIdx.x] = alsoStreamed(1, v.x, v.y, v.z, v.w);
}

__device__ Four load(const Four* in) { return in[threadIdx.x]; }
__global__ void hide(double* out, const Four* in) {
  const Four v = load(in);
  out[threadIdx.x] = hiddenLoads(1, v.x, v.y, v.z, v.w);
}
