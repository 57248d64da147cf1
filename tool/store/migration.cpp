#include "store/migration.h"

#include <llvm/Support/Regex.h>

#include <array>

namespace approxcc {

std::string withoutQuotations(const std::string& reason) {
  static const std::array<std::pair<llvm::Regex, const char*>, 4> kQuotations = {
      {{llvm::Regex(", and it is worst at [^;]*;"), ";"},
       {llvm::Regex(", such as .*, and a network"), ", and a network"},
       {llvm::Regex(R"((the build failed|command ended with status [0-9]+( \([^)]*\))?): .*)"), R"(\1)"},
       {llvm::Regex("(the sign of )?the quality command's .*"), "the --quality command gave no loss"}}};
  std::string kept = reason;
  for (const auto& [quotation, replacement] : kQuotations) kept = quotation.sub(replacement, kept);
  return kept;
}

void removeWorstCalls(Candidate& model) {
  for (OutputError& error : model.errors) error.worst.clear();
}

void migrateFromVersion1(Variant& variant) {
  if (variant.fit.reason == "it was tuned, and not fitted to its pragma's budget")
    variant.fit = {.outcome = Outcome::Unfitted};
  variant.fit.reason = withoutQuotations(variant.fit.reason);
  for (Candidate& model : variant.fit.candidates) removeWorstCalls(model);
  if (!variant.tuned) return;
  variant.tuned->reason = withoutQuotations(variant.tuned->reason);
  if (variant.tuned->setting.model) removeWorstCalls(*variant.tuned->setting.model);
}

} // namespace approxcc
