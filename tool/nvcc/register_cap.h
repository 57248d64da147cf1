#pragma once

#include "nvcc/build.h"
#include "support/files.h"

#include <functional>
#include <vector>

/// Keeps every launch that worked before the rewrite from failing for lack of registers after it.
namespace approxcc::nvcc {

/// The most registers a thread may have without fewer warps fitting on a multiprocessor than with `registers`.
int mostRegistersAtOccupancyOf(int registers);

/// The limit for a kernel that used `original` registers, and after the rewrite uses `rewritten` when left alone.
int registerCap(int original, int rewritten);

/// Limits the registers of the kernels and relocatable functions of `rewrittenPtx` that run generated code. `frontEnd` is the command of cicc that
/// made the file, and `assemblerOptions` are those of nvcc's own runs of ptxas on it. `compileOriginal` gives the
/// original's PTX, and is called only if a kernel has too many registers for some launch. Throws Error where
/// a limit is needed and cannot be set.
void capRegisters(const Path& rewrittenPtx, const std::function<Path()>& compileOriginal,
                  const Words& frontEnd, const std::vector<Words>& assemblerOptions);

} // namespace approxcc::nvcc
