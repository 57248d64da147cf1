// Inverse kinematics by damped least squares: a three-link arm moves from its rest pose until its hand is at a point.
#include "../../harness/cuda/run.h"

constexpr int kJoints = 3;
constexpr int kMaxSteps = 32;
constexpr float kDamping = 0.02f;
constexpr float kTolerance = 1e-5f;

struct Pose {
  float angle[kJoints];
};

#pragma approx metric(l1)
__device__ Pose reach(float2 goal) {
  constexpr float kLinks[kJoints] = {0.4f, 0.35f, 0.25f};
  Pose pose = {{0, 0.9f, 0.9f}};
  for (int step = 0; step < kMaxSteps; ++step) {
    // From each joint to the hand. Turning the joint moves the hand at a right angle to that.
    float2 lever[kJoints];
    float heading = 0;
    for (int joint = 0; joint < kJoints; ++joint) {
      heading += pose.angle[joint];
      sincosf(heading, &lever[joint].y, &lever[joint].x);
    }
    float2 hand = {0, 0};
    float xx = kDamping, xy = 0, yy = kDamping;
    for (int joint = kJoints - 1; joint >= 0; --joint) {
      hand =
          lever[joint] = {hand.x + kLinks[joint] * lever[joint].x, hand.y + kLinks[joint] * lever[joint].y};
      xx += hand.y * hand.y;
      xy -= hand.x * hand.y;
      yy += hand.x * hand.x;
    }
    const float2 miss = {goal.x - hand.x, goal.y - hand.y};
    if (miss.x * miss.x + miss.y * miss.y < kTolerance * kTolerance) break;
    const float scale = 1 / (xx * yy - xy * xy);
    const float2 pull = {(yy * miss.x - xy * miss.y) * scale, (xx * miss.y - xy * miss.x) * scale};
    for (int joint = 0; joint < kJoints; ++joint)
      pose.angle[joint] += lever[joint].x * pull.y - lever[joint].y * pull.x;
  }
  return pose;
}

__global__ void reachAll(const float2* goals, Pose* poses, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) poses[i] = reach(goals[i]);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const float2* goals = run.input([](harness::Random& random) {
    const float distance = random.between(0.4, 0.95);
    const float bearing = random.between(0, M_PI / 2);
    return float2{distance * cosf(bearing), distance * sinf(bearing)};
  });
  Pose* poses = harness::allocate<Pose>(run.calls);
  run.measure(poses,
              [&](int threads) { reachAll<<<run.blocks(threads), threads>>>(goals, poses, run.calls); });
}
