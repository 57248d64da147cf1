// Generated code asks in lambdas whether two references are one object.
// RUN: approxcc -ptx -arch=sm_90 %s -o - | FileCheck %s
// CHECK-NOT: trap;
// CHECK:     ret;
#include <approxcc/values.h>

struct Curve {
  double level;
  float knots[2];
};

__device__ void expectOne(const Curve& curve, float (&out)[2]) {
  [&] {
    if (approxcc::apart(curve.knots[0], out[0])) __trap();
  }();
}

__global__ void kernel() {
  Curve curve{};
  expectOne(curve, curve.knots);
}
