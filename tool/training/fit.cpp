#include "training/fit.h"

#include "model/candidate_json.h"
#include "support/error.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <utility>

namespace approxcc {
namespace {

/// In the order of Outcome.
constexpr std::array<llvm::StringLiteral, 5> kOutcomeNames = {"approximated", "exact", "over-budget",
                                                              "unfitted", "unlaunched"};

Outcome readOutcome(const llvm::json::Object& object) {
  const auto* found = std::ranges::find(kOutcomeNames, object.getString("outcome").value_or(""));
  if (found == kOutcomeNames.end())
    fail("'outcome' is not approximated, exact, over-budget, unfitted or unlaunched");
  return static_cast<Outcome>(found - kOutcomeNames.begin());
}

} // namespace

Fit readFit(const llvm::json::Object& object) {
  Fit fit;
  fit.outcome = readOutcome(object);
  fit.reason = object.getString("reason").value_or("").str();
  const llvm::json::Array* candidates = object.getArray("candidates");
  if (candidates == nullptr) fail("'candidates' is not a list");
  for (const llvm::json::Value& candidate : *candidates) fit.candidates.push_back(readCandidate(candidate));
  if (fit.outcome == Outcome::Approximated) {
    const std::int64_t choice = object.getInteger("choice").value_or(-1);
    if (choice < 0 || std::cmp_greater_equal(choice, fit.candidates.size()))
      fail("'choice' is not the index of a candidate");
    fit.choice = static_cast<std::size_t>(choice);
  }
  return fit;
}

void writeFit(llvm::json::OStream& stream, const Fit& fit) {
  stream.attribute("outcome", kOutcomeNames[static_cast<std::size_t>(fit.outcome)]);
  stream.attribute("reason", fit.reason);
  stream.attribute("choice", fit.choice ? llvm::json::Value(*fit.choice) : llvm::json::Value(nullptr));
  stream.attributeArray("candidates", [&] {
    for (const Candidate& candidate : fit.candidates) writeCandidate(stream, candidate);
  });
}

} // namespace approxcc
