// An American put with a strike of 1, on a binomial tree.
constexpr int kSteps = 128;

#pragma approx metric(l2) error(0.12 %) range(spot, 0.7, 1.3) range(years, 0.1, 2) range(rate, 0.01, 0.08)   \
    range(vol, 0.1, 0.6)
__device__ float put(float spot, float years, float rate, float vol) {
  const float jump = vol * sqrtf(years / kSteps);
  const float interest = expm1f(rate * years / kSteps);
  const float rise = (interest - expm1f(-jump)) / (2 * sinhf(jump));
  const float discount = 1 / (1 + interest);
  const float spacing = expf(2 * jump);
  float value[kSteps + 1];
  for (int node = 0; node <= kSteps; ++node)
    value[node] = fmaxf(1 - spot * expf((2 * node - kSteps) * jump), 0);
  for (int step = kSteps - 1; step >= 0; --step) {
    float price = spot * expf(-step * jump);
    for (int node = 0; node <= step; ++node, price *= spacing)
      value[node] = fmaxf(discount * (rise * value[node + 1] + (1 - rise) * value[node]), 1 - price);
  }
  return value[0];
}

__global__ void price(const float4* options, float* prices) {
  const float4 option = options[threadIdx.x];
  prices[threadIdx.x] = put(option.x, option.y, option.z, option.w);
}
