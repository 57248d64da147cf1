#pragma once

#include "analysis/analysis.h"
#include "analysis/frontend/clauses.h"
#include "analysis/frontend/token_stream.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <set>

namespace approxcc {

struct PragmaTokens {
  Pragma pragma;
  ClauseTokens clauses;
  /// Of the token after it, in the TokenStream.
  std::size_t position = 0;
  bool isInSystemHeader = false;
  /// Clang skips it there, and nvcc puts it before the macro.
  bool isInMacroArgument = false;
};

struct ParseError {
  clang::SourceLocation location;
  std::string message;
  /// Clang read no further.
  bool isFatal = false;
};

/// A macro of the user's that system headers read.
struct LibraryMacro {
  /// What follows `#define`.
  std::string definition;
  std::set<clang::FileID> readers;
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
  std::map<std::string, LibraryMacro> libraryMacros;
  /// Conditional code that nvcc's preprocessor treats otherwise.
  std::vector<clang::SourceRange> clangConditionals;
};

/// Who decides the conditionals of the user's files.
enum class Conditions : std::uint8_t { Nvccs, Clangs };

/// Parses the source and calls `use`, during which the syntax tree lives. Throws Error if Clang cannot start.
void parse(const ParseRequest& request, Conditions conditions, llvm::function_ref<void(const Parsed&)> use);

} // namespace approxcc
