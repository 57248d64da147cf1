#pragma once

#include "store/tuning/record.h"

namespace approxcc::tuning {

/// A variable that the user's commands set may hold a secret. `KEY=value` becomes `KEY=$KEY` in the record's command,
/// and so does the value wherever else the record has it.
void removeVariableValues(Record& record);

} // namespace approxcc::tuning
