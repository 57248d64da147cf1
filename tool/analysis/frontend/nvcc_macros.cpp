#include "analysis/frontend/nvcc_macros.h"

#include <clang/Lex/MacroInfo.h>

#include <span>

namespace approxcc {
namespace {

class PredefinedNumbers : public PPCallbacks {
public:
  PredefinedNumbers(Preprocessor& preprocessor, const Preprocessing& preprocessing)
      : preprocessor(preprocessor), preprocessing(preprocessing) {}

  void FileChanged(SourceLocation location, FileChangeReason, SrcMgr::CharacteristicKind kind,
                   FileID) override {
    const SourceManager& sources = preprocessor.getSourceManager();
    const bool isUsers = !SrcMgr::isSystem(kind) && sources.getFileEntryRefForID(sources.getFileID(location));
    // The main file is entered once before Clang's own macros are defined.
    if (isUsers == isInUsersFile || !preprocessor.isMacroDefined("__clang__")) return;
    if (!std::exchange(hasCompared, true)) findDifferences();
    isInUsersFile = isUsers;
    for (const auto& [name, ofClang, ofNvcc] : differences) {
      // One that the code has redefined stays so.
      if (preprocessor.getMacroInfo(name) != (isUsers ? ofClang : ofNvcc)) continue;
      if (MacroInfo* wanted = isUsers ? ofNvcc : ofClang)
        preprocessor.appendDefMacroDirective(name, wanted, location);
      else
        preprocessor.appendMacroDirective(name, new (preprocessor.getPreprocessorAllocator())
                                                    UndefMacroDirective(location));
    }
  }

private:
  struct Difference {
    IdentifierInfo* name;
    MacroInfo *ofClang, *ofNvcc;
  };

  /// A number that is only spelt otherwise keeps Clang's spelling, which fingerprints hold.
  void findDifferences() {
    for (const auto& [name, value] : preprocessing.numbers) {
      IdentifierInfo* identifier = preprocessor.getIdentifierInfo(name);
      MacroInfo* own = preprocessor.getMacroInfo(identifier);
      const auto number = own && own->getNumTokens() == 1
                              ? wholeNumberIn(preprocessor.getSpelling(own->tokens().front()))
                              : std::nullopt;
      if (own && (!number || number == wholeNumberIn(value))) continue;
      Token token;
      token.startToken();
      token.setKind(tok::numeric_constant);
      preprocessor.CreateString(value, token);
      MacroInfo* macro = preprocessor.AllocateMacroInfo(token.getLocation());
      macro->setTokens({token}, preprocessor.getPreprocessorAllocator());
      macro->setDefinitionEndLoc(token.getLocation());
      differences.push_back({identifier, own, macro});
    }
  }

  Preprocessor& preprocessor;
  const Preprocessing& preprocessing;
  std::vector<Difference> differences;
  bool hasCompared = false;
  bool isInUsersFile = false;
};

/// Counts how often each conditional holds, as was done for nvcc.
class ConditionalCheck : public PPCallbacks {
public:
  ConditionalCheck(const SourceManager& sources, const Preprocessing& preprocessing, Parsed& parsed)
      : sources(sources), preprocessing(preprocessing), parsed(parsed) {}

  void If(SourceLocation at, SourceRange, ConditionValueKind value) override {
    note(at, at, value == CVK_True);
  }
  void Elif(SourceLocation at, SourceRange, ConditionValueKind value, SourceLocation first) override {
    note(at, first, value == CVK_True);
  }
  void Ifdef(SourceLocation at, const Token&, const MacroDefinition& macro) override {
    note(at, at, !!macro);
  }
  void Ifndef(SourceLocation at, const Token&, const MacroDefinition& macro) override {
    note(at, at, !macro);
  }
  void Endif(SourceLocation end, SourceLocation first) override {
    if (!sources.isInSystemHeader(first)) ends[first] = end;
  }

  void EndOfMainFile() override {
    for (const auto& [conditional, count] : counts)
      if (count.timesTrue != conditional->timesTrue && (!conditional->outcome || count.contradicts))
        for (const SourceLocation first : count.groups)
          parsed.clangConditionals.emplace_back(first, ends.contains(first) ? ends[first] : first);
  }

private:
  struct Count {
    unsigned timesTrue = 0;
    bool contradicts = false;
    /// Its `#if`, in each inclusion.
    std::vector<SourceLocation> groups;
  };

  void note(SourceLocation at, SourceLocation first, bool holds) {
    if (sources.isInSystemHeader(at)) return;
    const auto [file, offset] = sources.getDecomposedLoc(at);
    const auto [known, isNew] = ofFiles.try_emplace(file);
    if (const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file); isNew && entry)
      if (const auto found = preprocessing.conditionals.find(realPath(entry->getName().str()));
          found != preprocessing.conditionals.end())
        known->second = found->second;
    const Conditional* conditional =
        llvm::partition_point(known->second, [&](const Conditional& one) { return one.end <= offset; });
    if (conditional == known->second.end() || conditional->begin > offset) return;
    Count& count = counts[conditional];
    count.timesTrue += holds ? 1 : 0;
    count.contradicts |= conditional->outcome == !holds;
    count.groups.push_back(first);
  }

  const SourceManager& sources;
  const Preprocessing& preprocessing;
  Parsed& parsed;
  llvm::DenseMap<FileID, llvm::ArrayRef<Conditional>> ofFiles;
  llvm::MapVector<const Conditional*, Count> counts;
  std::map<SourceLocation, SourceLocation> ends;
};

/// The sampler includes libraries' headers anew, and must define for them what the user's code did.
class LibraryMacros : public PPCallbacks {
public:
  LibraryMacros(const Preprocessor& preprocessor, Parsed& parsed)
      : preprocessor(preprocessor), parsed(parsed) {}

  void Defined(const Token& name, const MacroDefinition& macro, SourceRange) override { note(name, macro); }
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition& macro) override { note(name, macro); }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition& macro) override { note(name, macro); }
  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange, const MacroArgs*) override {
    note(name, macro);
  }

private:
  void note(const Token& token, const MacroDefinition& definition) {
    const MacroInfo* macro = definition.getMacroInfo();
    const StringRef name = token.getIdentifierInfo()->getName();
    if (!macro || configuresToolkit(name)) return;
    const SourceManager& sources = preprocessor.getSourceManager();
    const SourceLocation defined = macro->getDefinitionLoc(),
                         used = sources.getExpansionLoc(token.getLocation());
    if (!sources.isInSystemHeader(used) || sources.isInSystemHeader(defined) ||
        sources.isWrittenInBuiltinFile(defined))
      return;
    LibraryMacro& noted = parsed.libraryMacros[name.str()];
    noted.definition =
        Lexer::getSourceText(CharSourceRange::getTokenRange(defined, macro->getDefinitionEndLoc()), sources,
                             preprocessor.getLangOpts());
    noted.readers.insert(sources.getFileID(used));
  }

  const Preprocessor& preprocessor;
  Parsed& parsed;
};

} // namespace

void decideConditionals(PreprocessorOptions& options, const Preprocessing& preprocessing) {
  for (const auto& [file, conditionals] : preprocessing.conditionals) {
    if (llvm::none_of(conditionals, [](const Conditional& one) { return one.outcome.has_value(); })) continue;
    std::string source = readFile(file);
    for (const Conditional& conditional : conditionals) {
      if (!conditional.outcome || conditional.end > source.size()) continue;
      const std::string decided =
          text("#{0} {1}", conditional.isElif ? "elif" : "if", *conditional.outcome ? 1 : 0);
      const std::span<char> directive(&source[conditional.begin], conditional.end - conditional.begin);
      const auto endsLine = [](char character) { return character == '\n' || character == '\r'; };
      if (directive.size() < decided.size() || llvm::any_of(directive.first(decided.size()), endsLine))
        continue;
      std::ranges::replace_if(directive, std::not_fn(endsLine), ' ');
      llvm::copy(decided, directive.begin());
    }
    options.addRemappedFile(file.string(),
                            llvm::MemoryBuffer::getMemBufferCopy(source, file.string()).release());
  }
}

void followNvcc(Preprocessor& preprocessor, const Preprocessing& preprocessing, Parsed& parsed) {
  preprocessor.addPPCallbacks(std::make_unique<PredefinedNumbers>(preprocessor, preprocessing));
  preprocessor.addPPCallbacks(
      std::make_unique<ConditionalCheck>(preprocessor.getSourceManager(), preprocessing, parsed));
  preprocessor.addPPCallbacks(std::make_unique<LibraryMacros>(preprocessor, parsed));
}

} // namespace approxcc
