// Prices European calls and puts by the Black-Scholes formula. -DREAL=double builds it in fp64.
#include "../../harness/cuda/run.h"

#ifndef REAL
#define REAL float
#endif
using Real = REAL;

constexpr Real kRate = 0.02;
constexpr Real kVol = 0.3;

struct alignas(2 * sizeof(Real)) Prices {
  Real call, put;
};

#pragma approx metric(l1) range(spot, 5, 30) range(strike, 1, 100) range(years, 0.25, 10)
__device__ Prices blackScholes(Real spot, Real strike, Real years) {
  const Real inverseRoot = rsqrt(years);
  const Real d1 = (log(spot / strike) + (kRate + kVol * kVol / 2) * years) * inverseRoot * (1 / kVol);
  const Real d2 = d1 - kVol * years * inverseRoot;
  const Real discounted = strike * exp(-kRate * years);
  const Real call = spot * normcdf(d1) - discounted * normcdf(d2);
  return {call, call - spot + discounted};
}

__global__ void priceAll(const Real* spots, const Real* strikes, const Real* years, Prices* prices,
                         int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) prices[i] = blackScholes(spots[i], strikes[i], years[i]);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const auto uniform = [&](double low, double high) {
    return run.input<Real>([&](harness::Random& random) -> Real { return random.between(low, high); });
  };
  const Real* spots = uniform(5, 30);
  const Real* strikes = uniform(1, 100);
  const Real* years = uniform(0.25, 10);
  Prices* prices = harness::allocate<Prices>(run.calls);
  run.measure<Real>(prices, [&](int threads) {
    priceAll<<<run.blocks(threads), threads>>>(spots, strikes, years, prices, run.calls);
  });
}
