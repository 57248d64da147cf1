// Code with an effect is refused at the line that has it.
// RUN: approxcc regions %s -- -dc -arch=sm_90 | FileCheck %s
// RUN: approxcc -dc -arch=sm_90 %s -o %t.o 2>&1 | FileCheck %s --check-prefix=BUILD
// RUN: not approxcc -dc -arch=sm_90 --approx-strict %s -o %t.o
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

__device__ unsigned calls;
__device__ float history[32];
__device__ float defined_elsewhere(float);

// BUILD: effects.cu:[[@LINE+4]]:27: warning: 'counts' stays exact: it calls 'atomicAdd', which is an atomic operation; move
// BUILD: effects.cu:[[@LINE+4]]:28: note: 'count' is called from here
// BUILD: effects.cu:[[@LINE+5]]:43: note: 'relay' is called from here
// CHECK: effects.cu:[[@LINE+1]]:27: it calls 'atomicAdd'
__device__ void count() { atomicAdd(&calls, 1); }
__device__ void relay() {  count(); }
#pragma approx
__device__ float counts(float x) { return relay(), x; }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} writes 'calls', which is global state
__device__ float global(float x) { return calls = 1, x; }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} writes 'history[threadIdx.x]', which is global state
__device__ float logs(float x) { return history[threadIdx.x] = x; }

#pragma approx out(a) // CHECK: :[[@LINE+1]]:{{.*}} writes 'b', which out() does not name
__device__ void unlisted(float x, float* a, float* b) { *a = x, *b = 2 * x; }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} '__syncthreads', which is a barrier
__device__ float waits(float x) { return __syncthreads(), x; }

// A library's body is analysed, and the refusal points at the user's call.
#pragma approx // CHECK: effects.cu:[[@LINE+1]]:{{.*}} which is a {{barrier|warp intrinsic}}
__device__ float group(float x) { return cooperative_groups::this_thread_block().sync(), x; }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} '__shfl_down_sync', which is a warp intrinsic
__device__ float shuffles(float x) { return __shfl_down_sync(~0U, x, 1); }

#pragma approx // CHECK: :[[@LINE+2]]:{{.*}} 'printf', which is output
__device__ float prints(float x) {
  if (x > 1e30f) printf("large\n");
  return x;
}

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} 'assert', which is a check that can stop the kernel
__device__ float asserts(float x) { return assert(x > 0), x; }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} reads a volatile value
__device__ float polls(const volatile float* x) { return *x; }

#pragma approx // CHECK: :[[@LINE+3]]:{{.*}} inline assembly that may have an effect
__device__ float lane(float x) {
  unsigned number;
  asm("mov.u32 %0, %%laneid;" : "=r"(number));
  return x * number;
}

#pragma approx // CHECK: :[[@LINE+2]]:{{.*}} inline assembly that may have an effect
__device__ float fence(float x) {
  asm volatile("membar.gl;");
  return x;
}

#pragma approx // CHECK: :[[@LINE+2]]:{{.*}} updates the integer 'seed' from its old value
__device__ float draws(float x, unsigned& seed) {
  seed = seed * 1664525 + 1013904223;
  return x * seed;
}

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} 'clock64', which is a use of the clock
__device__ float times(float x) { return x + clock64(); }

#pragma approx // CHECK: :[[@LINE+2]]:{{.*}} static local 'last'
__device__ float remembers(float x) {
  static float last;
  return last = x;
}

struct Announced {
  __device__ Announced() { printf("made\n"); }
};
#pragma approx // CHECK: :[[@LINE-2]]:{{.*}} 'printf'
__device__ float constructs(float x) { return Announced(), x; }

struct Counted {
  bool isArmed = false;
  __device__ ~Counted() {
    if (isArmed) atomicAdd(&calls, 1);
  }
};
#pragma approx // CHECK: :[[@LINE-3]]:{{.*}} 'atomicAdd'
__device__ float destroys(float x) {
  Counted counted;
  counted.isArmed = x > 0;
  return x;
}

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} calls through a pointer that is set outside it
__device__ float indirect(float x, float (*f)(float)) { return f(x); }

struct Shape {
  __device__ virtual float area(float x) const { return x; }
};
#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} virtual function 'area'
__device__ float dynamic(float x, const Shape& shape) { return shape.area(x); }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} 'defined_elsewhere', whose body is not visible
__device__ float unseen(float x) { return defined_elsewhere(x); }

#pragma approx // CHECK: :[[@LINE+1]]:{{.*}} uses the heap
__device__ float allocates(float x) { return *new float(x); }

// The effect is in an iteration that comes long after the loop stops being unrolled.
#pragma approx // CHECK: :[[@LINE+3]]:{{.*}} 'printf'
__device__ float late(float x, int steps) {
  for (int k = 0; k < steps; ++k)
    if (k == 100000) printf("slow\n");
  return x;
}

// An effect in code that never runs is none.
#pragma approx // CHECK: [[@LINE]]: quiet: {{exact|unfitted}}
__device__ float quiet(float x) {
  constexpr bool kDebug = false;
  if (kDebug) printf("%f\n", x);
  return x;
}
