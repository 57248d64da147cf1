#pragma once

#ifndef RAMP_LINKAGE
#define RAMP_LINKAGE inline
#endif

#pragma approx name(ramp)
RAMP_LINKAGE __device__ float ramp(float x, int step) { return 2 * x + step; }
