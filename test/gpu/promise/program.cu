// Prints, for each pair of numbers in a file, a region's result on the GPU and on the CPU.
#include "regions.cuh"

#include <cstdio>
#include <cstdlib>
#include <vector>

__host__ __device__ float swung(float place, float pace) {
  for (int step = 0; step < 300; ++step) advance(place, pace);
  return place;
}

__host__ __device__ double resultOf(int region, double2 in) {
  switch (region) {
  case 0: return reaction(in.x, in.y);
  case 1: return screened(in.x, in.y);
  case 2: return stock(in.x, in.y);
  case 3: return absorption(in.x, in.y);
  case 4: return swung(in.x, in.y);
  case 5: return filter(in.x);
  default: return spread(in.x, in.y);
  }
}

__global__ void runAll(int region, double2* calls) {
  double2& call = calls[blockIdx.x * blockDim.x + threadIdx.x];
  call.x = resultOf(region, call);
}

int main(int, char** words) {
  const int region = atoi(words[1]);
  std::vector<double2> calls;
  FILE* file = fopen(words[2], "r");
  for (double2 call; fscanf(file, "%lf %lf", &call.x, &call.y) == 2;) calls.push_back(call);
  std::vector<double2> results(calls.size());
  const size_t bytes = calls.size() * sizeof(double2);
  double2* onDevice;
  cudaMalloc(&onDevice, bytes);
  cudaMemcpy(onDevice, calls.data(), bytes, cudaMemcpyHostToDevice);
  runAll<<<calls.size() / 32, 32>>>(region, onDevice);
  cudaMemcpy(results.data(), onDevice, bytes, cudaMemcpyDeviceToHost);
  for (size_t i = 0; i < calls.size(); ++i) printf("%.12g %.12g\n", results[i].x, resultOf(region, calls[i]));
}
