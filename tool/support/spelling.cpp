#include "support/spelling.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace approxcc {

std::string suggestion(std::string_view word, const std::vector<std::string>& choices) {
  constexpr unsigned kMaxSlips = 2;
  const auto distance = [&](const std::string& choice) {
    const unsigned edits =
        llvm::StringRef(word).edit_distance_insensitive(choice, /*AllowReplacements=*/true, kMaxSlips);
    // Two swapped letters are one slip.
    return edits == 2 && std::ranges::is_permutation(word, choice) ? 1 : edits;
  };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest == choices.end()) return "";
  if (distance(*nearest) <= kMaxSlips) return text("; did you mean '{0}'?", *nearest);
  return "; the choices are " + llvm::join(choices, ", ");
}

} // namespace approxcc
