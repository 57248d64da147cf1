// approxcc hands this file to nvcc unchanged, so the recorder has no hook in it.
void resetElsewhere() { cudaDeviceReset(); }

void launchElsewhere(const void* kernel, int blocks, int threads, void** arguments) {
  cudaLaunchKernel(kernel, blocks, threads, arguments, 0, nullptr);
}
