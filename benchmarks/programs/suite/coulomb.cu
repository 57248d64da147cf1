// The Coulomb potential of a rigid cluster of 256 charges, at probes above it, by direct summation.
#include "../../harness/cuda/run.h"

constexpr int kAtoms = 256;

struct Cluster {
  float4 atom[kAtoms]; // A place and a charge, each from -1 to 1.
};

constexpr Cluster randomCluster() {
  Cluster cluster{};
  unsigned state = 1;
  float draws[4] = {};
  for (float4& atom : cluster.atom) {
    for (float& draw : draws) {
      state = state * 1664525u + 1013904223u;
      draw = static_cast<float>(state >> 8) / (1 << 23) - 1;
    }
    atom = {draws[0], draws[1], draws[2], draws[3]};
  }
  return cluster;
}

__constant__ constexpr Cluster kCluster = randomCluster();

#pragma approx metric(l2) range(probe.x, -2, 2) range(probe.y, -2, 2) range(probe.z, 1.5, 3)
__device__ float potential(float3 probe) {
  float sum = 0;
#pragma unroll 32
  for (int i = 0; i < kAtoms; ++i) {
    const float4 atom = kCluster.atom[i];
    const float dx = probe.x - atom.x, dy = probe.y - atom.y, dz = probe.z - atom.z;
    sum += atom.w * rsqrtf(dx * dx + dy * dy + dz * dz);
  }
  return sum;
}

__global__ void probeAll(const float3* probes, float* potentials, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) potentials[i] = potential(probes[i]);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const float3* probes = run.input([](harness::Random& random) {
    return float3{random.between(-2, 2), random.between(-2, 2), random.between(1.5, 3)};
  });
  float* potentials = harness::allocate<float>(run.calls);
  run.measure(potentials, [&](int threads) {
    probeAll<<<run.blocks(threads), threads>>>(probes, potentials, run.calls);
  });
}
