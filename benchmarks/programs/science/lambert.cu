// Lambert's problem: the ellipse that joins two points in a given time, as a search for launch windows solves it.
#include "../../harness/cuda/run.h"

constexpr int kMaxSteps = 10;
/// Each step has four times the digits of the last, so a step this small leaves no error.
constexpr double kTolerance = 1e-4;

// In the variables of Lancaster and Blanchard, with Izzo's first guess and Householder's method.
#pragma approx error(1e-6) range(chord, -0.9, 0.9) range(time, 1.5, 10)
__device__ double transferOrbit(double chord, double time) {
  const double square = chord * chord, cube = square * chord;
  // The guess needs only float.
  const float slowest = acosf(chord) + static_cast<float>(chord) * sqrtf(1 - square),
              parabolic = 2.0f / 3 * (1 - cube);
  const float power = time >= slowest ? 2.0f / 3 : -1 / __log2f(parabolic / slowest);
  double x = __powf(slowest / static_cast<float>(time), power) - 1;
  for (int step = 0; step < kMaxSteps; ++step) {
    const double rest = 1 - x * x, root = rsqrt(rest), inverse = root * root;
    const double inverseY = rsqrt(1 - square * rest), y = (1 - square * rest) * inverseY;
    const double flight = (acos(x * y + chord * rest) * root - x + chord * y) * inverse;
    const double bend = (1 - square) * cube * inverseY * inverseY * inverseY;
    const double first = (3 * flight * x - 2 + 2 * cube * x * inverseY) * inverse;
    const double second = (3 * flight + 5 * x * first + 2 * bend) * inverse;
    const double third = (7 * x * second + 8 * first - 6 * bend * square * x * inverseY * inverseY) * inverse;
    const double miss = flight - time;
    const double change = miss * (first * first - miss * second / 2) /
                          (first * (first * first - miss * second) + third * miss * miss * (1.0 / 6));
    x -= change;
    if (fabs(change) < kTolerance) break;
  }
  return x;
}

__global__ void evaluateAll(const double2* arguments, double* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const double2 argument = arguments[i];
  values[i] = transferOrbit(argument.x, argument.y);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const double2* arguments = run.input<double>([](harness::Random& random) {
    return double2{random.preciselyBetween(-0.9, 0.9), random.preciselyBetween(1.5, 10)};
  });
  double* values = harness::allocate<double>(run.calls);
  run.measure<double>(values, [&](int threads) {
    evaluateAll<<<run.blocks(threads), threads>>>(arguments, values, run.calls);
  });
}
