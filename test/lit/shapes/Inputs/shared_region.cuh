#pragma once
#include <approxcc/approx.h>

#define N 12
#define T float
#define min(a, b) ((a) < (b) ? (a) : (b))
#define DEVICE_FUNCTION(name) __device__ inline T name

APPROX(error(2%) range(x, 0, N / 12.0))
DEVICE_FUNCTION(inner)(T x) { return min(expf(x), T(N)); }

#define DEFINE_POWER(name, exponent) APPROX(error(2%) range(x, 1, 2)) DEVICE_FUNCTION(name)(T x) { return powf(x, exponent); }
DEFINE_POWER(fifthRoot, 0.2f)
