#pragma once

#include "ir/edits.h"
#include "ir/translation_unit.h"
#include "rewrite/plan.h"

#include <map>
#include <string>
#include <vector>

namespace approxcc {

/// The edits for a device pass. `plans` has one plan for each of `unit.regions`.
Edits rewrite(const TranslationUnit& unit, const std::vector<Plan>& plans);

/// The user's files with the edits made, by name: the main file, and each header that changes.
std::map<std::string, std::string> editedSources(const TranslationUnit& unit, const Edits& edits);

} // namespace approxcc
