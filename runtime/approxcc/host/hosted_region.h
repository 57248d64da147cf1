// What a region's source tells the harness.
#pragma once

namespace approxcc::host {

struct HostedRegion {
  unsigned inputCount;
  unsigned outputCount;
  const char* const* inputNames;
  void (*call)(const double* inputs, double* outputs);
};

} // namespace approxcc::host

extern const ::approxcc::host::HostedRegion approxcc_region __attribute__((used, externally_visible));
