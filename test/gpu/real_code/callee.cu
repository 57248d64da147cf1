// It gives its own meaning to two of the caller's names.
#ifndef ORDER
#define ORDER 3
#endif

static __device__ double weight(double x) { return exp(-x); }

__device__ double profile(double x) {
  double total = 0;
  for (int k = 1; k <= ORDER; ++k) total += weight(k * x);
  return total;
}
