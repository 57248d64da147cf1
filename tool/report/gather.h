#pragma once

#include "program/sources.h"
#include "report/report.h"

namespace approxcc {

/// The regions, tunings and changes of a report, from the sources and their stores. Fits and writes nothing.
report::Report gatherReport(const std::vector<Source>& sources);

} // namespace approxcc
