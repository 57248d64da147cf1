#pragma once

#include "machine/program.h"

#include <string>

namespace simulator {

struct Extent {
  Word x = 1, y = 1, z = 1;

  Word volume() const { return x * y * z; }
  Extent coordinatesOf(Word index) const { return {index % x, index / x % y, index / x / y}; }
  std::string text() const;
};

struct Launch {
  std::shared_ptr<Program> program;
  const Function* kernel = nullptr;
  Extent grid, block;
  Word dynamicSharedBytes = 0;
  Word residentBlocks = 1; ///< How many the device can run at once.
  Word gridWorkspace = 0;  ///< The barrier of a cooperative launch.
  Word number = 0;         ///< Counts the kernels that have run.
  std::vector<std::byte> arguments;
};

/// What a kernel did.
struct Effort {
  Word instructions = 0, tensorInstructions = 0;
  Word cycles = 0, longestWarpCycles = 0;
  Word uncachedBytes = 0;
};

/// Throws a Failure at the kernel's first fault.
Effort runKernel(Launch& launch);

} // namespace simulator
