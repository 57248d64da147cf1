#pragma once

#include "analysis/frontend/call_sites.h"
#include "analysis/frontend/clang_arguments.h"
#include "analysis/frontend/clauses.h"
#include "analysis/frontend/repairs.h"
#include "analysis/frontend/subject.h"
#include "analysis/frontend/token_stream.h"
#include "ir/translation_unit.h"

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
  SourceLocation location;
  std::string message;
  /// Clang read no further.
  bool isFatal = false;
  /// Clang may have skipped other code to recover from it.
  bool isOfSyntax = false;
  std::optional<Repair::Word> missingWord;
  SourceLocation missingBefore;
};

/// A macro of the user's that system headers read.
struct LibraryMacro {
  /// What follows `#define`.
  std::string definition;
  std::set<FileID> readers;
};

/// A source as Clang has read it.
struct Parsed {
  explicit Parsed(const Preprocessor& preprocessor) : tokens(preprocessor) {}

  [[nodiscard]] const SourceManager& sources() const { return context->getSourceManager(); }
  [[nodiscard]] Location locate(SourceLocation location) const {
    return approxcc::locate(sources(), location);
  }
  /// The first of `errors` that lies in the code or spoils a name in it, or null. Clang drops or guesses at what it
  /// cannot parse, so such code is not what nvcc compiles.
  [[nodiscard]] const ParseError* errorIn(llvm::ArrayRef<SourceRange> code) const;
  /// The first of `clangConditionals` that lies in the code or defines one of its macros, or null.
  [[nodiscard]] const SourceRange* conditionalIn(llvm::ArrayRef<SourceRange> code) const;

  /// The folder of the package that holds the place. Empty for the user's own code.
  [[nodiscard]] std::string libraryOf(SourceLocation location) const;
  [[nodiscard]] const CallSites& callSites() const {
    return foundSites ? *foundSites : foundSites.emplace(*context);
  }

  ASTContext* context = nullptr;
  std::vector<std::string> systemFolders;
  TokenStream tokens;
  std::vector<PragmaTokens> pragmas;
  std::vector<ParseError> errors;
  /// The names of the declarations that an error lies in or has made invalid.
  std::map<const IdentifierInfo*, const ParseError*> spoiledNames;
  /// An error that leaves no region of the file to be trusted, or null.
  const ParseError* fileWideError = nullptr;
  /// The macros that the source itself defines, and not a header of it.
  std::vector<std::string> ownMacros;
  /// How each `#include` names its file, by the name's location.
  std::map<SourceLocation, std::string> includeNames;
  std::vector<std::string> halfMacros;
  std::map<std::string, LibraryMacro> libraryMacros;
  /// Conditional code that nvcc's preprocessor treats otherwise.
  std::vector<SourceRange> clangConditionals;

private:
  [[nodiscard]] std::string findLibraryOf(const std::string& file) const;

  mutable std::optional<CallSites> foundSites;
  mutable std::map<std::string, std::string> librariesOfFiles;
};

/// Who decides the conditionals of the user's files.
enum class Conditions : std::uint8_t { Nvccs, Clangs };

/// How Clang is brought to read a source.
struct Reading {
  Conditions conditions = Conditions::Nvccs;
  Repairs repairs;
  /// Text that it reads after the source's own.
  std::string appendix;
};

/// Parses the source and calls `use`, during which the syntax tree lives. Throws Error if Clang cannot start.
void parse(const ParseRequest& request, const Reading& reading, llvm::function_ref<void(const Parsed&)> use);

// error_reach.cpp
/// Sets `spoiledNames` and `fileWideError`.
void findReachOfErrors(Parsed& parsed);
Diagnostic explainParseError(const Parsed& parsed, const ParseError& error);

} // namespace approxcc
