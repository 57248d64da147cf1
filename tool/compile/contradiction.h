#pragma once

#include "store/region_file.h"

namespace approxcc {

/// For `Variant::profile`. Empty if there is no profile.
std::string profileDigest(const SampleCache& samples);

/// Says how a profile that is newer than the variant shows its model to miss its budget. Nothing if none does.
std::optional<std::string> contradiction(const SampleCache& samples, const Variant& variant,
                                         const Setting& setting);

} // namespace approxcc
