#pragma once

#include "ir/diagnostic.h"

#include <llvm/Support/raw_ostream.h>

#include <set>
#include <string>

namespace approxcc {

/// Prints diagnostics as compilers do, each once however many passes give it.
class Reporter {
public:
  Reporter(llvm::raw_ostream& stream, bool warningsAreErrors)
      : stream(stream), warningsAreErrors(warningsAreErrors) {}

  void report(const Diagnostic& diagnostic);
  [[nodiscard]] bool hasErrors() const { return sawError; }

private:
  llvm::raw_ostream& stream;
  bool warningsAreErrors;
  bool sawError = false;
  std::set<std::string> printed;
};

} // namespace approxcc
