// The host side of the recorder, for nvcc's host pass.
#ifndef APPROXCC_RECORD_HOST_H
#define APPROXCC_RECORD_HOST_H

#include "record/recorder.h"
#include "record/unit_state.h"

#endif
