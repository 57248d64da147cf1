// Gives a region, on the CPU, the variables and memory that its surroundings give it on the GPU.
#pragma once

#include <approxcc/sampling/placement.h>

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
  constexpr unsigned kNoSeed = Placement::kSeeds;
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
