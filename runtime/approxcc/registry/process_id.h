#ifndef APPROXCC_REGISTRY_PROCESS_ID_H
#define APPROXCC_REGISTRY_PROCESS_ID_H

namespace approxcc {
namespace registry {

/// Not from <unistd.h>, whose names (`link`, `read`, `pause`) the user's code may have taken.
int processId() __asm__("getpid");

} // namespace registry
} // namespace approxcc

#endif
