#pragma once

#include "analysis/analysis.h"
#include "analysis/clauses.h"
#include "analysis/token_stream.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace approxcc {

struct PragmaTokens {
  Pragma pragma;
  ClauseTokens clauses;
  /// Of the token after it, in the TokenStream.
  std::size_t position = 0;
  bool isInSystemHeader = false;
};

struct ParseError {
  clang::SourceLocation location;
  std::string message;
  /// Clang read no further.
  bool isFatal = false;
};

/// A source as Clang has read it.
struct Parsed {
  explicit Parsed(const clang::Preprocessor& preprocessor) : tokens(preprocessor) {}

  clang::ASTContext* context = nullptr;
  TokenStream tokens;
  std::vector<PragmaTokens> pragmas;
  std::vector<ParseError> errors;
  /// How each `#include` names its file, by the name's location.
  std::map<clang::SourceLocation, std::string> includeNames;
  std::vector<std::string> halfMacros;
  /// Conditional code that nvcc's preprocessor may treat otherwise, because it asks which compiler this is.
  std::vector<clang::SourceRange> clangConditionals;
};

/// Parses the source and calls `use`, during which the syntax tree lives. Throws Error if Clang cannot start.
void parse(const ParseRequest& request, llvm::function_ref<void(const Parsed&)> use);

} // namespace approxcc
