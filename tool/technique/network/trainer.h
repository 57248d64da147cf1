#pragma once

#include "support/error.h"
#include "technique/model_technique.h"

#include <string>

namespace approxcc {

/// The text of the job's file. docs/formats.md, "Fitting jobs", explains the members.
std::string jobJson(const Region& region, const SampleSet& samples, const FitRequest& request);

/// Throws Error, saying what to install, unless the trainer and the packages that it needs can be found.
void checkTrainer();

/// Runs the trainer, whose progress goes to standard error. Throws Error when it gives no result.
FitResult train(const Region& region, const SampleSet& samples, const FitRequest& request);

} // namespace approxcc
