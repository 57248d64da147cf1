// Reaches every header of the runtime. It prints a line of numbers for each launch, and then control's counts.
// With a model's file as its argument, it launches once more after loading that.
#include <approxcc/approx.h>
#include <approxcc/control.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <vector>

constexpr int kCalls = 4096, kSide = 24, kTrips = 256;
__device__ const float kSlope = 0.3f;

/// Dear enough to defer, with a function from each header of the CPU's stand-ins.
APPROX(error(1 %) range(x, 1, 1.75))
__device__ float curve(float x) {
  float root = x;
#pragma unroll 1
  for (int step = 0; step < 200; ++step) root = 0.5f * (root + x / root);
  return root + cospif(x / 8) + __fmul_rd(x, __ldg(&kSlope)) + __half2float(hsqrt(__float2half(x))) +
         __clz(__float_as_int(x));
}

APPROX(error(1e-6) technique(table) range(x, 4, 7))
__device__ double logarithm(double x) { return log(x); }

APPROX(error(1e-5) technique(math) range(x, 1, 4))
__device__ double growth(double x) { return exp(x); }

__global__ void curves(const float* x, float* y, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = curve(x[i]);
}

/// Gives back its input. In `curves`, these regions would keep the kernel from being deferred.
__global__ void roundTrips(const float* x, float* y) {
  y[threadIdx.x] = static_cast<float>(growth(logarithm(x[threadIdx.x] + 3) + 1) / M_E - 3);
}

#pragma approx error(0.1 %) matmul(c[m * N + n] += a[m * N + k] * b[k * N + n], m < N, n < N, k < N)
__global__ void multiply(const float* a, const float* b, float* c, int N) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= N * N) return;
  float sum = 0;
  for (int k = 0; k < N; ++k) sum += a[at / N * N + k] * b[k * N + at % N];
  c[at] = sum;
}

void print(const float* results, int count) {
  std::vector<float> values(count);
  if (cudaMemcpy(values.data(), results, count * sizeof(float), cudaMemcpyDeviceToHost) != cudaSuccess)
    std::exit(1);
  for (const float value : values) std::printf("%.9g ", value);
  std::printf("\n");
}

int main(int count, char** words) {
  // Every 64th lies outside the domain.
  std::vector<float> inputs(kCalls);
  for (int i = 0; i < kCalls; ++i) inputs[i] = (i % 64 == 0 ? 3 : 1) + 0.75f * (i * 37 % kCalls) / kCalls;
  float *x = nullptr, *y = nullptr;
  cudaMalloc(&x, kCalls * sizeof(float));
  cudaMalloc(&y, kCalls * sizeof(float));
  cudaMemcpy(x, inputs.data(), kCalls * sizeof(float), cudaMemcpyHostToDevice);
  print(x, kCalls);

  multiply<<<kSide, kSide>>>(x, x + kSide * kSide, y, kSide);
  print(y, kSide * kSide);
  roundTrips<<<1, kTrips>>>(x, y);
  print(y, kTrips);
  // These blocks end in a partial warp.
  curves<<<kCalls / 80 + 1, 80>>>(x, y, kCalls);
  print(y, kCalls);
  if (count == 1) return 0;

  if (!approxcc::load_model("curve", words[1])) return 1;
  curves<<<kCalls / 128, 128>>>(x, y, kCalls);
  print(y, kCalls);
  const approxcc::CallCounts calls = approxcc::stats("curve").calls;
  std::printf("%llu %llu\n", calls.total(), calls.outside);
}
