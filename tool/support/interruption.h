#pragma once

#include <sys/types.h>

/// What this process tidies up when SIGINT, SIGTERM or SIGHUP ends it. Any thread may call these.
namespace approxcc::interruption {

/// The directory is removed. Its name must stay valid until it is forgotten.
void watch(const char* directory);
void forget(const char* directory);

/// The child gets the signal too, except for SIGINT, which a terminal sends to the whole group. A negative number
/// is another process group, which gets all three.
void watch(pid_t child);
void forget(pid_t child);

} // namespace approxcc::interruption
