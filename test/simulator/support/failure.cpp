#include "support/failure.h"

#include <cinttypes>
#include <cstdio>

namespace simulator {

void fail(cudaError_t code, std::string_view message) { throw Failure(code, std::string(message)); }

void unsupported(std::string_view what, std::string_view name) {
  fail(cudaErrorNotSupported, "unsupported " + std::string(what) + " `" + std::string(name) + "`");
}

void report(const std::string& line) { std::fprintf(stderr, "simulator: %s\n", line.c_str()); }

std::string hex(std::uint64_t value) {
  char text[20];
  std::snprintf(text, sizeof text, "0x%" PRIx64, value);
  return text;
}

} // namespace simulator
