// `program POINTS` reads rows of a place and a load, and prints two sums over all loads for places between them.
#include <cstdio>
#include <vector>

constexpr int kPlaces = 64;

__global__ void gather(const float2* points, int count, float power, float2* results) {
  const float place = threadIdx.x * 16 + 0.5f;
  float pull = 0, wave = 0;
  for (int i = 0; i < count; ++i) {
    const float at = points[i].x, load = points[i].y;
    // Its terms span over ten powers of ten.
#pragma approx name(pull) error(0.1 %) technique(math)
    pull += load / powf((place - at) * (place - at) + 0.01f, power);
    // Its phase passes 100 pi.
#pragma approx name(wave) error(1 %) technique(math)
    wave += load * cosf(0.001f * place * at);
  }
  results[threadIdx.x] = {pull, wave};
}

int main(int /*count*/, char** words) {
  std::vector<float2> points;
  std::FILE* file = std::fopen(words[1], "r");
  for (float2 point; std::fscanf(file, "%f %f", &point.x, &point.y) == 2;) points.push_back(point);
  float2 *onDevice = nullptr, *results = nullptr, found[kPlaces];
  cudaMalloc(&onDevice, points.size() * sizeof(float2));
  cudaMalloc(&results, sizeof found);
  cudaMemcpy(onDevice, points.data(), points.size() * sizeof(float2), cudaMemcpyHostToDevice);
  gather<<<1, kPlaces>>>(onDevice, static_cast<int>(points.size()), 1.7f, results);
  if (cudaMemcpy(found, results, sizeof found, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (const float2& each : found) std::printf("%.9g %.9g\n", each.x, each.y);
}
