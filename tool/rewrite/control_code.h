#pragma once

#include "ir/translation_unit.h"
#include "rewrite/plan.h"

#include <string>
#include <vector>

// The code and the files of --approx-control.
namespace approxcc {

/// As `modelCode`, but the model obeys a switch that `controlPrelude` declares. The namespace also holds the
/// `Model` that `approxcc::watch` takes.
std::string controlledModelCode(const Region& region, const Candidate& candidate, const std::string& symbol);

struct ControlledModel {
  const Region* region = nullptr;
  Candidate candidate;
};

/// Those of one pass. `plans` has one plan for each of `unit.regions`.
std::vector<ControlledModel> controlledModels(const TranslationUnit& unit, const std::vector<Plan>& plans);

/// Goes before the prelude of each pass of a source, and takes the models of all its passes, because nvcc needs
/// the same device variables in each. `macros` are hidden from the runtime's headers.
std::string controlPrelude(const std::vector<ControlledModel>& models, bool isHost,
                           const std::vector<std::string>& macros);

/// The text of the file that `approxcc::load_model` reads. Throws Error unless the candidate fits the region.
std::string modelFileText(const Region& region, const Candidate& candidate);

/// Whether a program that was built with one of them can load the other.
bool haveSameShape(const Region& region, const Candidate& one, const Candidate& other);

} // namespace approxcc
