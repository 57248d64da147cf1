// A statement region in a header, with no range clause.
#pragma once

__global__ void decay(const float* rates, const float* loads, float* levels, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float rate = rates[i];
  const float load = loads[i];
  float level = 0;
#pragma approx name(settle) error(0.5 %)
  {
    float state = 1;
    for (int k = 0; k < 256; ++k) state += (load * cosf(state) - rate * state) / 128;
    level = state;
  }
  levels[i] = level;
}
