// Code that nvcc accepts and Clang does not is refused where it matters, and only there.
// RUN: approxcc regions %s | FileCheck %s
// RUN: approxcc regions %s -- -DAT_FILE_SCOPE | FileCheck %s --check-prefix=ALL
// RUN: approxcc -c %s -DAT_FILE_SCOPE -Werror all-warnings -o %t.o 2>&1 | FileCheck %s --check-prefix=BUILD
#define ONLY_FOR_NVCC __builtin_has_attribute(int, aligned)

__device__ float broken(float x) { return x + ONLY_FOR_NVCC; }

// CHECK: reaches: refused
// CHECK-NEXT: Clang, which approxcc reads code with, cannot parse this:
#pragma approx
__device__ float reaches(float x) { return broken(x); }

// CHECK: apart: exact
// ALL: apart: refused
// BUILD: warning: 'apart' stays exact: Clang
#pragma approx
__device__ float apart(float x) { return x; }

#ifdef AT_FILE_SCOPE
int global = ONLY_FOR_NVCC;
#endif
