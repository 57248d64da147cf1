// Marks a function that the tool, a program's host code and its kernels may all call.
#ifndef APPROXCC_ANYWHERE
#ifdef __CUDACC__
#define APPROXCC_ANYWHERE __host__ __device__ __forceinline__
#else
#define APPROXCC_ANYWHERE inline
#endif
#endif
