#include "regions.cuh"

__device__ float linkedBlend(float x, float y) { return blend(x, y); }
