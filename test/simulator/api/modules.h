// The kernels and variables that a program registers, and their launches.
#pragma once

#include "api/tasks.h"
#include "machine/program.h"

namespace simulator {

/// A kernel as loaded on one device.
struct Kernel {
  std::shared_ptr<Program> program;
  const Function* function;
  int registers;
  Word staticSharedBytes, mostDynamicSharedBytes;
};

/// Both are for the current device, and take the address by which the host knows the thing.
Kernel& kernelOf(const void* stub);
const Symbol& variableOf(const void* shadow);

void unloadModulesOf(int device);

/// Checks a launch and copies its arguments.
Work prepareLaunch(const void* stub, dim3 grid, dim3 block, void** arguments, Word sharedBytes,
                   bool isCooperative = false);

} // namespace simulator
