// Inverse kinematics in closed form: the joint angles that put the hand of a two-link arm at a point.
#include "../../harness/cuda/run.h"

constexpr float kUpperArm = 0.5f;
constexpr float kForearm = 0.5f;

// The hands fill no box, so the domain comes from a profile.
#pragma approx metric(l1)
__device__ void jointAngles(float x, float y, float& shoulder, float& elbow) {
  const float cosine =
      fminf((x * x + y * y - kUpperArm * kUpperArm - kForearm * kForearm) / (2 * kUpperArm * kForearm), 1);
  const float along = kUpperArm + kForearm * cosine;
  const float across = kForearm * sqrtf(1 - cosine * cosine);
  shoulder = atan2f(y * along - x * across, x * along + y * across);
  elbow = acosf(cosine);
}

__global__ void reachAll(const float2* hands, float2* angles, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float2 hand = hands[i];
  float2 result;
  jointAngles(hand.x, hand.y, result.x, result.y);
  angles[i] = result;
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const float2* hands = run.input([](harness::Random& random) {
    const float upper = random.between(0, M_PI / 2);
    const float lower = upper + random.between(0, M_PI / 2);
    return float2{kUpperArm * cosf(upper) + kForearm * cosf(lower),
                  kUpperArm * sinf(upper) + kForearm * sinf(lower)};
  });
  float2* angles = harness::allocate<float2>(run.calls);
  run.measure(angles,
              [&](int threads) { reachAll<<<run.blocks(threads), threads>>>(hands, angles, run.calls); });
}
