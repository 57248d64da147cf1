// A European call and put.
#pragma approx metric(l1) error(0.07 %) range(spot, 5, 30) range(strike, 1, 100) range(years, 0.25, 10)
__device__ void black_scholes(float spot, float strike, float years, float& call, float& put) {
  const float rate = 0.02f;
  const float vol = 0.3f;
  const float d1 = (logf(spot / strike) + (rate + vol * vol / 2) * years) / (vol * sqrtf(years));
  const float d2 = d1 - vol * sqrtf(years);
  const float discounted = strike * expf(-rate * years);
  call = spot * normcdff(d1) - discounted * normcdff(d2);
  put = discounted * normcdff(-d2) - spot * normcdff(-d1);
}

__global__ void price(const float3* options, float2* prices) {
  const float3 option = options[threadIdx.x];
  float2 result;
  black_scholes(option.x, option.y, option.z, result.x, result.y);
  prices[threadIdx.x] = result;
}
