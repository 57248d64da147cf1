#pragma once

#include "analysis/frontend/clang_arguments.h"
#include "ir/translation_unit.h"

namespace approxcc {

/// Finds and describes the regions of a source. Code that Clang cannot parse gives refused regions.
TranslationUnit analyse(const ParseRequest& request);

} // namespace approxcc
