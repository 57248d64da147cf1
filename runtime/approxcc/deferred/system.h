// What deferred launches ask of the driver and of the environment. No standard header is included, since its names
// could clash with the user's.
#ifndef APPROXCC_DEFERRED_SYSTEM_H
#define APPROXCC_DEFERRED_SYSTEM_H

#include "../internal_calls.h"

namespace approxcc {
namespace deferred {

char* readVariable(const char* name) __asm__("getenv");
int printTo(int descriptor, const char* format, ...) __asm__("dprintf");

} // namespace deferred
} // namespace approxcc

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace deferred {

/// A whole number from the environment, or -1.
inline long long setting(const char* name) {
  constexpr long long kLargest = 1ll << 40;
  const char* const text = readVariable(name);
  if (text == nullptr || *text == '\0') return -1;
  long long value = 0;
  const char* end = text;
  for (; *end >= '0' && *end <= '9' && value < kLargest; ++end) value = 10 * value + (*end - '0');
  if (*end == '\0' && value < kLargest) return value;
  printTo(2, "approxcc: %s is ignored, because '%s' is not a whole number below 2^40\n", name, text);
  return -1;
}

/// One that no other allocation of the process has had. 0 if the memory is not allocated.
inline Identity identifyAllocation(const void* memory) {
  constexpr int kBufferId = 7;
  static auto* const get =
      driverFunction<int(unsigned, const int*, void**, const void*)>("cuPointerGetAttributes");
  Identity identity = 0;
  void* answer = &identity;
  const int question = kBufferId;
  return get != nullptr && get(1, &question, &answer, memory) == 0 ? identity : 0;
}

} // namespace deferred
} // namespace approxcc
#pragma GCC visibility pop

#endif
