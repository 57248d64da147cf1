#ifndef APPROXCC_RECORD_PROCESS_ID_H
#define APPROXCC_RECORD_PROCESS_ID_H

namespace approxcc {
namespace recording {

/// Not from <unistd.h>, whose names (`link`, `read`, `pause`) the user's code may have taken.
int processId() __asm__("getpid");

} // namespace recording
} // namespace approxcc

#endif
