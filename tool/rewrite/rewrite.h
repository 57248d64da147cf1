#pragma once

#include "model/candidate.h"
#include "region/edits.h"
#include "region/translation_unit.h"

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace approxcc {

struct KeepExact {};
struct RecordCalls {};
/// What to do with one region. A Candidate is the network to run in its place.
using Plan = std::variant<KeepExact, RecordCalls, Candidate>;

/// The edits for a device pass. `plans` has one plan for each of `unit.regions`.
Edits rewrite(const TranslationUnit& unit, const std::vector<Plan>& plans);

/// The user's files with the edits made, by name: the main file, and each header that changes.
std::map<std::string, std::string> editedSources(const TranslationUnit& unit, const Edits& edits);

} // namespace approxcc
