// What the code round any model needs: the guard, and the rounding of its results.
#ifndef APPROXCC_CALL_H
#define APPROXCC_CALL_H

#include "call/guard.h"
#include "call/results.h"

#endif
