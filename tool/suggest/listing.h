#pragma once

#include "store/tuning/record.h"
#include "suggest/suggestion.h"
#include "support/json.h"

// How prospects are shown.
namespace approxcc {

/// What `approxcc suggest` prints.
std::string listAsText(const Outlook& outlook);
std::string listAsJson(const Outlook& outlook);

/// Why no prospect is ready and worth a pragma.
std::string whyNothingIsReady(const Outlook& outlook);

/// A clause to add to a sentence, or nothing.
std::string onShortLaunches(const Outlook& outlook);

/// The members that say where its pragma goes.
void writePlacement(json::OStream& stream, const Prospect& prospect);

tuning::LeftExact leftExact(const Prospect& prospect, const std::string& reason);

/// The costly code that has no part in the `tried` prospects, with why it is blocked or not worth a pragma.
std::vector<tuning::LeftExact> untried(const Outlook& outlook, const std::vector<std::size_t>& tried);

} // namespace approxcc
