// A black body's spectral radiance, in W / (m² sr µm).
#pragma approx metric(p99_rel) error(1 %) range(microns, 1, 30, log) range(kelvin, 1000, 6000, log)
__device__ float planck(float microns, float kelvin) {
  return 1.191042972e8f / (powf(microns, 5) * expm1f(14387.76877f / (microns * kelvin)));
}

__global__ void glow(const float2* bodies, float* radiances) {
  const float2 body = bodies[threadIdx.x];
  radiances[threadIdx.x] = planck(body.x, body.y);
}
