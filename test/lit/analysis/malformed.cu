// A malformed pragma is an error that says what to write.
// RUN: not approxcc -c %s -o %t.o 2>&1 | FileCheck %s
#define FUNCTION(name) __device__ float name(float spot, int steps) { return spot * steps; }
float notConstant = 1;

#pragma approx rnage(spot, 0, 1) // CHECK: [[@LINE]]:16: error: unknown clause 'rnage'; did you mean 'range'?
FUNCTION(a)
#pragma approx range(spto, 0, 1) // CHECK: [[@LINE]]:22: error: 'spto' is not an input of this region; did you mean 'spot'?
FUNCTION(b)
#pragma approx range(spot, 1, 0) // CHECK: [[@LINE]]:28: error: the range of 'spot' is empty
FUNCTION(c)
#pragma approx range(spot, 0, 1, log) // CHECK: [[@LINE]]:28: error: the log range of 'spot' must lie above 0
FUNCTION(d)
#pragma approx range(steps, 0.2, 0.8) // CHECK: [[@LINE]]:22: error: this range holds no value that 'steps' can have
FUNCTION(e)
#pragma approx range(spot, 0, notConstant) // CHECK: [[@LINE]]:31: error: 'notConstant' is not a constant
FUNCTION(f)
#pragma approx error(5) // CHECK: [[@LINE]]:22: error: the budget must be under 100%; write a percentage with its sign
FUNCTION(g)
#pragma approx error(0) // CHECK: [[@LINE]]:22: error: the budget must be above 0
FUNCTION(h)
#pragma approx error(1%) metric(max_abs) // CHECK: [[@LINE]]:22: error: max_abs is in the output's own unit
FUNCTION(absolute)
#pragma approx metric(mismatch) // CHECK: [[@LINE]]:1: error: metric(mismatch) is for bool and integer outputs
FUNCTION(i)
#pragma approx name(twice)
FUNCTION(j)
#pragma approx name(twice) // CHECK: [[@LINE]]:1: error: the name 'twice' is taken by the region at {{.*}}:[[@LINE-2]]
FUNCTION(k)
#pragma approx error(1%)
#pragma approx range(spot, 0, 1) // CHECK: [[@LINE]]:1: error: this is a second pragma for the same code
FUNCTION(l)
#pragma approx // CHECK: [[@LINE]]:1: error: `#pragma approx` must stand before a device function
struct NoFunction {};
