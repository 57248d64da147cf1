// CUDA calls of approxcc's own, made so that the program notices none of them. No standard header is included,
// since its names could clash with the user's.
#ifndef APPROXCC_INTERNAL_CALLS_H
#define APPROXCC_INTERNAL_CALLS_H

// Hidden, since each shared library may hold its own copy of the CUDA runtime.
#pragma GCC visibility push(hidden)
namespace approxcc {

using Identity = unsigned long long;

/// While it lives, this thread's calls disturb no stream capture, and they leave no error behind.
class InternalCallScope {
public:
  InternalCallScope() : hadError(cudaPeekAtLastError() != cudaSuccess) {
    cudaThreadExchangeStreamCaptureMode(&mode);
  }
  ~InternalCallScope() {
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (!hadError) cudaGetLastError();
  }
  InternalCallScope(const InternalCallScope&) = delete;
  InternalCallScope& operator=(const InternalCallScope&) = delete;

private:
  bool hadError;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
};

/// Through the runtime, since the program need not link the driver. Null if the driver lacks it.
template <class Function> Function* driverFunction(const char* name) {
  const bool hadError = cudaPeekAtLastError() != cudaSuccess;
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  if (!hadError) cudaGetLastError();
  return reinterpret_cast<Function*>(address);
}

/// The identity of this thread's context, which is new after a cudaDeviceReset. False if it has none yet.
inline bool identifyContext(Identity& identity) {
  static auto* const getId = driverFunction<int(void*, Identity*)>("cuCtxGetId");
  return getId != nullptr && getId(nullptr, &identity) == 0;
}

inline bool isDeviceInUse(int device) {
  static auto* const getState = driverFunction<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int isActive = 0;
  return getState != nullptr && getState(device, &flags, &isActive) == 0 && isActive != 0;
}

} // namespace approxcc
#pragma GCC visibility pop

#endif
