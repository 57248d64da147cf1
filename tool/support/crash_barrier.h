#pragma once

#include <functional>

namespace approxcc {

/// Runs `work` in a copy of this process, which must have no other thread running, and returns the status that it
/// returns. Throws Error if it throws or crashes. Nothing that it changes in memory is seen here.
int runBehindCrashBarrier(const std::function<int()>& work);

} // namespace approxcc
