// Gives a region, on the CPU, the variables and memory that its surroundings give it on the GPU.
#pragma once

#include <approxcc/values.h>

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

namespace approxcc::host {

/// Zeroed memory for an object whose constructor must not run.
template <class Type, int Number> Type& blank() {
  alignas(Type) static char bytes[sizeof(Type)];
  return *reinterpret_cast<Type*>(bytes);
}

/// The middle of a large range of addresses, of which only the pages that are touched take memory.
template <int Number> void* arena() {
  constexpr size_t kReach = size_t{1} << 26;
  static void* const start =
      mmap(nullptr, 2 * kReach, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return static_cast<char*>(start) + kReach;
}

template <class Type> void assign(const Type& target, double value) {
  if constexpr (IsSame<Type, __half>::value || IsSame<Type, __nv_bfloat16>::value)
    const_cast<Type&>(target) = Type(static_cast<float>(value));
  else if constexpr (__is_enum(Type))
    const_cast<Type&>(target) = static_cast<Type>(static_cast<long long>(value));
  else
    const_cast<Type&>(target) = static_cast<Type>(value);
}

/// One choice of the values that only decide addresses and conditions, such as `i` in `if (i < n) y[i] = f(x[i])`.
/// A good choice gives each input and output an address of its own, and meets many of the conditions.
class Placement {
public:
  explicit Placement(unsigned seed) : random(seed * 2654435761U + 1), limit(2 + seed / 64) {}

  template <class Pointer> static void aim(const Pointer& pointer, void* target) {
    memcpy(const_cast<void*>(static_cast<const void*>(&pointer)), &target, sizeof target);
  }

  template <class Type> void guess(const Type& target) {
    random = random * 1664525U + 1013904223U;
    const double value = (random >> 16) % limit;
    // A real number may have to be negative to meet its condition.
    const bool isReal = IsSame<Type, float>::value || IsSame<Type, double>::value;
    set(target, isReal && (random >> 12) % 2 == 0 ? -value : value);
  }

  template <class Type> void set(const Type& target, double value) {
    claim(target);
    if (isValid) assign(target, value);
  }

  template <class Type> void claim(const Type& target) {
    for (unsigned i = 0; i < count; ++i) isValid &= claimed[i] != &target;
    claimed[count++] = &target;
  }

  template <class Type, class Whole> void requireWithin(const Type& part, const Whole& whole) {
    const auto offset =
        reinterpret_cast<uintptr_t>(&part) - reinterpret_cast<uintptr_t>(__builtin_addressof(whole));
    isValid &= offset < sizeof(Whole);
  }

  void prefer(bool condition) { conditionsMet += condition ? 1 : 0; }

  [[nodiscard]] bool valid() const { return isValid; }
  [[nodiscard]] int score() const { return isValid ? conditionsMet : -1; }

private:
  unsigned random;
  unsigned limit;
  const void* claimed[512];
  unsigned count = 0;
  bool isValid = true;
  int conditionsMet = 0;
};

/// -1 for a placement whose addresses cannot be computed, as when it makes `n` zero in `in[i % n]`.
template <class Score> int scoreOrFault(Score score, unsigned seed) {
  static sigjmp_buf onFault;
  const auto jump = [](int) { siglongjmp(onFault, 1); };
  const sighandler_t arithmetic = signal(SIGFPE, jump);
  const sighandler_t address = signal(SIGSEGV, jump);
  volatile int result = -1;
  if (sigsetjmp(onFault, 1) == 0) result = score(seed);
  signal(SIGFPE, arithmetic);
  signal(SIGSEGV, address);
  return result;
}

/// Calls `fill` with the best placement, which the first call searches for.
template <class Fill> void place(Fill fill) {
  constexpr unsigned kNoSeed = 2048;
  const auto score = [&](unsigned seed) {
    Placement placement(seed);
    fill(placement);
    return placement.score();
  };
  static const unsigned best = [&] {
    unsigned chosen = kNoSeed;
    int highest = -1;
    for (unsigned seed = 0; seed < kNoSeed; ++seed) {
      const int reached = scoreOrFault(score, seed);
      if (reached > highest) chosen = seed, highest = reached;
    }
    return chosen;
  }();
  if (best != kNoSeed && score(best) >= 0) return;
  fputs("the region's inputs cannot be given separate addresses on the CPU; profile it on the GPU\n", stderr);
  abort();
}

} // namespace approxcc::host
