#include "tune/quality/loss.h"

#include "formats/columns.h"
#include "formats/readers.h"
#include "support/error.h"

#include <cmath>

namespace approxcc {

double parseLoss(std::string_view printed) {
  const llvm::StringRef all = llvm::StringRef(printed).rtrim();
  if (all.empty()) fail("the quality command printed nothing; it must print the loss on its last line");
  // A progress bar ends its lines with a carriage return alone.
  const llvm::StringRef line = all.substr(all.find_last_of("\r\n") + 1);
  const ProgramOutput output = parseText(line).value_or(ProgramOutput{});
  const std::vector<double>& values = output.values;
  if (values.size() != 1)
    fail("the quality command's last line, {0}, holds {1} numbers; it must hold the loss and no other",
         quotedExcerpt(line), values.size());
  // A loss's sign decides which way is better.
  if (const auto [before, after] = llvm::StringRef(output.lines.front().words).split(kValueMark);
      isMarkedNegative(before, after))
    fail("the sign of the quality command's loss is unclear in {0}; print it as 0.25 or -0.25",
         quotedExcerpt(line));
  if (!std::isfinite(values.front()))
    fail("the quality command's loss is not finite: {0}", quotedExcerpt(line));
  return values.front();
}

double lossIncrease(double exact, double loss) {
  return loss <= exact ? 0 : (loss - exact) / std::abs(exact);
}

} // namespace approxcc
