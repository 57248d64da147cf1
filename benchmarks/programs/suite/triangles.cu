// Tests pairs of triangles in space for intersection. Triangles in one plane count as apart.
#include "../../harness/cuda/run.h"

struct Triangle {
  float3 a, b, c;
};

__device__ float3 operator-(float3 u, float3 v) { return {u.x - v.x, u.y - v.y, u.z - v.z}; }
__device__ float dot(float3 u, float3 v) { return u.x * v.x + u.y * v.y + u.z * v.z; }
__device__ float3 cross(float3 u, float3 v) {
  return {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

/// How far along a direction each corner lies from a point.
__device__ float3 project(const Triangle& t, float3 origin, float3 direction) {
  return {dot(t.a - origin, direction), dot(t.b - origin, direction), dot(t.c - origin, direction)};
}

__device__ bool onOneSide(float3 height) {
  return (height.x > 0) == (height.y > 0) && (height.y > 0) == (height.z > 0);
}

/// The stretch of a line that a triangle covers, from its corners' heights over a plane and places along the line.
__device__ float2 stretch(float3 height, float3 place) {
  // Turn the triangle until its first corner is alone on its side.
  for (int turn = 0; turn < 2; ++turn)
    if ((height.y > 0) != (height.z > 0)) {
      height = {height.y, height.z, height.x};
      place = {place.y, place.z, place.x};
    }
  const float first = place.x + (place.y - place.x) * height.x / (height.x - height.y);
  const float second = place.x + (place.z - place.x) * height.x / (height.x - height.z);
  return {fminf(first, second), fmaxf(first, second)};
}

// Each triangle must cross the other's plane, and they must overlap on the line where the planes meet.
#pragma approx range(s, 0, 1) range(t, 0, 1)
__device__ bool intersect(Triangle s, Triangle t) {
  const float3 sNormal = cross(s.b - s.a, s.c - s.a);
  const float3 tHeight = project(t, s.a, sNormal);
  if (onOneSide(tHeight)) return false;
  const float3 tNormal = cross(t.b - t.a, t.c - t.a);
  const float3 sHeight = project(s, t.a, tNormal);
  if (onOneSide(sHeight)) return false;
  const float3 line = cross(sNormal, tNormal);
  const float2 sStretch = stretch(sHeight, project(s, s.a, line));
  const float2 tStretch = stretch(tHeight, project(t, s.a, line));
  return sStretch.x <= tStretch.y && tStretch.x <= sStretch.y;
}

__global__ void testAll(const Triangle* firsts, const Triangle* seconds, unsigned char* hits, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) hits[i] = intersect(firsts[i], seconds[i]);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const auto inUnitCube = [](harness::Random& random) {
    const auto corner = [&] {
      return float3{random.between(0, 1), random.between(0, 1), random.between(0, 1)};
    };
    return Triangle{corner(), corner(), corner()};
  };
  const Triangle* firsts = run.input(inUnitCube);
  const Triangle* seconds = run.input(inUnitCube);
  unsigned char* hits = harness::allocate<unsigned char>(run.calls);
  run.measure<unsigned char>(hits, [&](int threads) {
    testAll<<<run.blocks(threads), threads>>>(firsts, seconds, hits, run.calls);
  });
}
