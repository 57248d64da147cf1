// What approxcc and the program that runs a region alone, on the CPU or a GPU, agree on. Plain C++14, which both include.
//
// The program is run as `PROGRAM INPUTS OUTPUTS`. Both files are rows of raw doubles, and an output that a call does not
// write has recording::kUnwrittenBits.
#ifndef APPROXCC_PROTOCOL_SAMPLER_H
#define APPROXCC_PROTOCOL_SAMPLER_H

#include "recording.h"

namespace approxcc {
namespace host {

/// Tells a fault of the region from one of the machine, such as a full disk.
constexpr int kFailedCallStatus = 3;
/// A program for the GPU that is run with no arguments only looks for one, and ends with this if there is none.
constexpr int kNoGpuStatus = 4;

} // namespace host
} // namespace approxcc

#endif
