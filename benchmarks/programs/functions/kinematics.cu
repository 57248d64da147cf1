// The joint angles that put the hand of a two-link arm at (x, y). It is fitted to samples, as after a profile.
#pragma approx metric(l1) error(0.2 %)
__device__ void kinematics(float x, float y, float& shoulder, float& elbow) {
  const float link = 0.5f;
  const float bend = acosf(fminf((x * x + y * y - 2 * link * link) / (2 * link * link), 1));
  shoulder = atan2f(y, x) - atan2f(link * sinf(bend), link + link * cosf(bend));
  elbow = bend;
}

__global__ void reach(const float2* hands, float2* angles) {
  const float2 hand = hands[threadIdx.x];
  float2 result;
  kinematics(hand.x, hand.y, result.x, result.y);
  angles[threadIdx.x] = result;
}
