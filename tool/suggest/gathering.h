#pragma once

#include "suggest/kernel_survey.h"
#include "suggest/suggestion.h"

namespace approxcc {

/// The products of cuBLAS that a pragma could mark. Throws Error.
std::vector<Lines> findLibraryCalls(const std::vector<Source>& sources);

/// The candidates of all sources, as prospects that are not analysed yet. A header's code comes once.
/// Throws Error if no source can be read, and warns of each other one that cannot.
Outlook gatherCandidates(const std::vector<Source>& sources, const KernelSurvey& survey, Reporter& reporter);

} // namespace approxcc
