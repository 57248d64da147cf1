// Declares, for Clang, what nvcc has built in and Clang's CUDA headers lack.
#pragma clang system_header

// Clang ignores this attribute, and would take the variable for the host's.
#undef __managed__
#define __managed__ __device__

__device__ float __tanhf(float);
template <class Value, class Stored> __device__ void __stcs(Value*, Stored);
template <class Value, class Stored> __device__ void __stcg(Value*, Stored);
template <class Value, class Stored> __device__ void __stwb(Value*, Stored);
template <class Value, class Stored> __device__ void __stwt(Value*, Stored);

// Host code may call these, and so may `__host__ __device__` code, which then finds the device's.
template <class Left, class Right, class = decltype(Left() % 1 + Right() % 1)>
__host__ auto min(Left, Right) -> decltype(Left() + Right());
template <class Left, class Right, class = decltype(Left() % 1 + Right() % 1)>
__host__ auto max(Left, Right) -> decltype(Left() + Right());
__host__ float min(float, float);
__host__ float max(float, float);
__host__ double min(double, double);
__host__ double max(double, double);
