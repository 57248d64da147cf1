// A region may not use a texture or a surface, and the rest of its file may.
// RUN: approxcc regions %s -- --approx-force | FileCheck %s

// CHECK: fetched: refused
// CHECK: a texture or surface access
#pragma approx range(x, 0, 1)
__device__ float fetched(cudaTextureObject_t image, float x) { return tex2D<float4>(image, x, 0).y; }

// CHECK: stored: refused
// CHECK: a texture or surface access
#pragma approx range(x, 0, 1)
__device__ float stored(cudaSurfaceObject_t image, float x) {
  surf1Dwrite(x, image, 0);
  return expf(x);
}

// CHECK: curve: unfitted
#pragma approx range(x, 0, 1)
__device__ float curve(float x) { return expf(x); }

__global__ void shade(cudaTextureObject_t image, float* out) {
  out[threadIdx.x] = curve(tex1Dfetch<float>(image, threadIdx.x));
}
