// The host side of the recorder, for nvcc's host pass: it hooks each way in which this file can launch a kernel.
#ifndef APPROXCC_RECORD_HOST_H
#define APPROXCC_RECORD_HOST_H

#include "record/registry.h"
#include "record/unit_state.h"

extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedMemory,
                                                  void* stream);

#pragma GCC visibility push(hidden)

/// nvcc's stub of each kernel in this file calls that function with a `cudaStream_t*`, and so finds this overload.
/// It sees every `<<<>>>` launch of those kernels, from any file.
inline cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedMemory,
                                              cudaStream_t* stream) {
  const cudaError_t result =
      __cudaPopCallConfiguration(grid, block, sharedMemory, static_cast<void*>(stream));
  ::approxcc::recording::Registry::instance().beforeLaunch();
  return result;
}

template <class Kernel>
cudaError_t approxcc_launchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                  size_t sharedMemory = 0, cudaStream_t stream = nullptr) {
  ::approxcc::recording::Registry::instance().beforeLaunch();
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedMemory, stream);
}

template <class Kernel>
cudaError_t approxcc_launchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                             size_t sharedMemory = 0, cudaStream_t stream = nullptr) {
  ::approxcc::recording::Registry::instance().beforeLaunch();
  return cudaLaunchCooperativeKernel(kernel, grid, block, arguments, sharedMemory, stream);
}

inline cudaError_t approxcc_launchKernelExC(const cudaLaunchConfig_t* configuration, const void* kernel,
                                            void** arguments) {
  ::approxcc::recording::Registry::instance().beforeLaunch();
  return cudaLaunchKernelExC(configuration, kernel, arguments);
}

template <class Kernel, class... Arguments>
cudaError_t approxcc_launchKernelEx(const cudaLaunchConfig_t* configuration, Kernel* kernel,
                                    Arguments&&... arguments) {
  ::approxcc::recording::Registry::instance().beforeLaunch();
  return cudaLaunchKernelEx(configuration, kernel, static_cast<Arguments&&>(arguments)...);
}

#pragma GCC visibility pop

// With per-thread default streams, the toolkit has made some of these names macros already.
#undef cudaLaunchKernel
#undef cudaLaunchCooperativeKernel
#undef cudaLaunchKernelExC
#define cudaLaunchKernel approxcc_launchKernel
#define cudaLaunchCooperativeKernel approxcc_launchCooperativeKernel
#define cudaLaunchKernelExC approxcc_launchKernelExC
#define cudaLaunchKernelEx approxcc_launchKernelEx

#endif
