#pragma once

#include <driver_types.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace simulator {

/// What the program will see as a CUDA error.
struct Failure : std::runtime_error {
  Failure(cudaError_t code, const std::string& message) : std::runtime_error(message), code(code) {}
  cudaError_t code;
};

[[noreturn]] void fail(cudaError_t code, std::string_view message);
/// For valid CUDA that the simulator lacks.
[[noreturn]] void unsupported(std::string_view what, std::string_view name);

inline void require(bool holds, cudaError_t code, std::string_view message) {
  if (!holds) fail(code, message);
}

void report(const std::string& line);
std::string hex(std::uint64_t value);

} // namespace simulator
