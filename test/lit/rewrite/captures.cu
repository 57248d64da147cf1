// Only the device sees generated code, so it must leave a lambda's captures where the host puts them.
// nvcc captures `stride` although it is a constant.
// RUN: approxcc -ptx %s --extended-lambda --approx-force -o %t.ptx && grep -q 'approxcc network' %t.ptx
// RUN: approxcc -ptx %s --extended-lambda --approx-off -o %t.exact.ptx
// DEFINE: %{layout} = grep -oE '_param_0(\[[0-9]+\]|\+[0-9]+)'
// RUN: diff <(%{layout} %t.ptx | sort -u) <(%{layout} %t.exact.ptx | sort -u)
template <class Function> __global__ void each(Function function) { function(threadIdx.x); }

void launch(const float* in, float* out, float gain) {
  const int stride = 3;
  each<<<1, 32>>>([=] __device__(int i) {
#pragma approx error(5%) range(in, 1, 2) range(gain, 1, 2)
    out[i * stride] = gain * sqrtf(in[i]);
  });
}
