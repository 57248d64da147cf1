#pragma once

#include "profile/profile.h"

namespace approxcc {

/// Reads what the processes of one run left in `folder`. Throws Error if they were not built for `trial`.
ProfiledRun collectProfile(const Path& folder, const std::vector<Region>& regions, const std::string& trial);

} // namespace approxcc
