// Times a region of INPUTS numbers of the type REAL, whose table the study replaces. `--smooth 1` gives
// neighbouring threads nearby inputs, as a mesh does.
#include "../../harness/cuda/run.h"

#ifndef REAL
#define REAL float
#define INPUTS 2
#endif

struct Call {
  REAL x[INPUTS];
};

#pragma approx technique(table) range(call, 0, 1)
__device__ REAL look(Call call) {
  REAL sum = 1;
  for (const REAL x : call.x) sum += x * x;
  return sum;
}

__global__ void lookAll(const REAL* __restrict__ in, REAL* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Call call;
  for (int k = 0; k < INPUTS; ++k) call.x[k] = in[k * count + i];
  out[i] = look(call);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv, "--smooth");
  const bool isSmooth = run.number("--smooth", 0, 0, 1) != 0;
  harness::Random random(1);
  std::vector<REAL> inputs(static_cast<size_t>(INPUTS) * run.calls);
  for (size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = isSmooth ? 0.5 + 0.49 * sin(i % run.calls * (0.001 + 0.00037 * (i / run.calls)))
                         : random.between(0, 1);
  const REAL* in = harness::repeat(inputs, inputs.size());
  REAL* out = harness::allocate<REAL>(run.calls);
  run.measure<REAL>(out, [&](int threads) { lookAll<<<run.blocks(threads), threads>>>(in, out, run.calls); });
}
