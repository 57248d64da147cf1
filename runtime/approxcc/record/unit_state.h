// The one device variable of the recorder. nvcc needs it in the host pass and in the device passes alike.
#ifndef APPROXCC_RECORD_UNIT_STATE_H
#define APPROXCC_RECORD_UNIT_STATE_H

#include "layout.h"

namespace approxcc {
namespace recording {

static __device__ UnitState unitState __attribute__((unused));

} // namespace recording
} // namespace approxcc

#endif
