// The pressure of partly ionised hydrogen and helium, as in a star's envelope. Units are cgs.
#include "../../harness/cuda/run.h"

constexpr double kBoltzmann = 1.380649e-16, kElectronVolt = 1.602176634e-12, kAtomicMass = 1.66053906892e-24;
/// (2 pi m k / h^2)^1.5, for the electron.
constexpr double kStates = 2.4146830446e15;
constexpr double kHydrogenShare = 0.7 / 1.008, kHeliumShare = 0.3 / 4.0026;
constexpr int kMaxSteps = 30;
/// Each step doubles the digits, so a step this small leaves next to no error.
constexpr double kTolerance = 1e-7;

// Newton's method finds the density of electrons at which Saha's equations keep the gas neutral.
#pragma approx error(1e-6) range(density, 1e-10, 1e-4, log) range(temperature, 4e3, 2e5, log)
__device__ double pressure(double density, double temperature) {
  const double hydrogen = density * (kHydrogenShare / kAtomicMass),
               helium = density * (kHeliumShare / kAtomicMass);
  const double inverseRoot = rsqrt(temperature),
               cold = -(kElectronVolt / kBoltzmann) * inverseRoot * inverseRoot;
  const double states = kStates * temperature * temperature * inverseRoot;
  const double first = states * exp(13.598 * cold), second = 4 * states * exp(24.587 * cold);
  const double both = second * states * exp(54.418 * cold);
  // Hydrogen alone gives too few, and from there the steps rise steadily.
  double electrons = 2 * hydrogen * first / (first + sqrt(first * (first + 4 * hydrogen)));
  for (int step = 0; step < kMaxSteps; ++step) {
    const double ofHydrogen = first + electrons, ofHelium = (electrons + second) * electrons + both;
    const double inverse = 1 / (ofHydrogen * ofHelium), overHydrogen = ofHelium * inverse,
                 overHelium = ofHydrogen * inverse;
    const double protons = hydrogen * first * overHydrogen,
                 charge = (second * electrons + 2 * both) * overHelium;
    const double slope =
        1 + protons * overHydrogen - helium * (second - charge * (2 * electrons + second)) * overHelium;
    const double change = (protons + helium * charge - electrons) / slope;
    electrons += change;
    if (fabs(change) < kTolerance * electrons) break;
  }
  return (hydrogen + helium + electrons) * kBoltzmann * temperature;
}

__global__ void evaluateAll(const double2* arguments, double* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const double2 argument = arguments[i];
  values[i] = pressure(argument.x, argument.y);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const double2* arguments = run.input<double>([](harness::Random& random) {
    return double2{pow(10, random.preciselyBetween(-10, -4)), 4e3 * pow(50, random.preciselyBetween(0, 1))};
  });
  double* values = harness::allocate<double>(run.calls);
  run.measure<double>(values, [&](int threads) {
    evaluateAll<<<run.blocks(threads), threads>>>(arguments, values, run.calls);
  });
}
