#pragma once

#include "store/tuning/record.h"

// Which of a record's trials is best. These need no GPU, so `tune --select` chooses as the search did.
namespace approxcc::tuning {

/// The trials that meet the budget with the record's margin, fastest first. All exact is always among them.
std::vector<std::size_t> eligibleTrials(const Record& record, double budget);

/// The fastest eligible trial. A tie goes to the one that approximates fewer regions, then to the smaller error. One
/// that is nearly as fast wins if it suffers less from calls that are out of range.
std::size_t bestTrial(const Record& record, double budget);
/// The trials whose `strayTime` may decide that.
std::vector<std::size_t> finalistsOf(const Record& record, double budget);

/// Whether more runs could still tell which of the two is faster by an amount that matters.
bool isUndecided(const Measurement& one, const Measurement& other);

/// The best trial, unless the --validate run broke the budget or was slower. That run never picks another.
Choice choose(const Record& record, double budget);

/// Drops the models of the options that no budget would choose.
void dropUnreachableModels(Record& record);

/// What the store keeps of the selected choice for one region. Throws Error if the record lacks its model.
TunedChoice tunedChoice(const Record& record, std::size_t region, const std::string& recordName);

} // namespace approxcc::tuning
