#pragma once

#include <optional>

namespace approxcc::nvcc {

/// `main` calls this first. During `compile`, nvcc runs approxcc in place of two of its own stages. If this process
/// is such a stand-in, does its work and returns its exit status. Throws nothing.
std::optional<int> runAsStandIn(int argc, char** argv);

} // namespace approxcc::nvcc
