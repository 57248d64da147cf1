#include "analysis/frontend/parse.h"

#include "analysis/frontend/nvcc_macros.h"
#include "ir/draft.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <exception>

namespace approxcc {
namespace {

class ApproxPragmaHandler : public PragmaHandler {
public:
  explicit ApproxPragmaHandler(Parsed& parsed) : PragmaHandler("approx"), parsed(parsed) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer, Token& token) override {
    const SourceManager& sources = preprocessor.getSourceManager();
    PragmaTokens found{.position = parsed.tokens.size()};
    found.pragma.location = locate(sources, introducer.Loc);
    found.isInSystemHeader = isInLibrary(sources, introducer.Loc);
    for (preprocessor.Lex(token); !token.isOneOf(tok::eod, tok::eof); preprocessor.Lex(token))
      found.clauses.push_back(
          {preprocessor.getSpelling(token),
           locate(sources, introducer.Kind == PIK_HashPragma ? token.getLocation() : introducer.Loc)});

    const CharSourceRange written = sources.getExpansionRange({introducer.Loc, token.getLocation()});
    const Span span{sources.getFileOffset(written.getBegin()), sources.getFileOffset(written.getEnd())};
    const llvm::StringRef start =
        sources.getBufferData(sources.getFileID(written.getBegin())).substr(span.begin);
    if (introducer.Kind == PIK_HashPragma)
      found.pragma.text = span;
    else if (llvm::is_contained({"APPROX", "_Pragma"},
                                start.take_while([](char c) { return isAsciiIdentifierContinue(c); })))
      found.pragma.text = Span{span.begin, span.end + 1};
    parsed.pragmas.push_back(std::move(found));
  }

private:
  Parsed& parsed;
};

/// The macros that change what each of the 16-bit headers declares. The first leaves out its short names.
struct HalfHeader {
  llvm::StringRef name;
  std::array<llvm::StringRef, 4> macros;
};
constexpr auto kHalfHeaders = std::to_array<HalfHeader>({
    {"cuda_fp16.h",
     {"CUDA_NO_HALF", "__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF_CONVERSIONS__",
      "__CUDA_NO_HALF2_OPERATORS__"}},
    {"cuda_bf16.h",
     {"CUDA_NO_BFLOAT16", "__CUDA_NO_BFLOAT16_OPERATORS__", "__CUDA_NO_BFLOAT16_CONVERSIONS__",
      "__CUDA_NO_BFLOAT162_OPERATORS__"}},
});

class DirectiveWatcher : public PPCallbacks {
public:
  DirectiveWatcher(Preprocessor& preprocessor, Parsed& parsed) : preprocessor(preprocessor), parsed(parsed) {
    for (const HalfHeader& header : kHalfHeaders) parsed.halfMacros.push_back(header.macros.front().str());
  }

  void InclusionDirective(SourceLocation /*hash*/, const Token& /*directive*/, StringRef name, bool isAngled,
                          CharSourceRange nameRange, OptionalFileEntryRef /*file*/, StringRef /*searchPath*/,
                          StringRef /*relativePath*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind /*kind*/) override {
    const SourceLocation written = preprocessor.getSourceManager().getExpansionLoc(nameRange.getBegin());
    parsed.includeNames[written] = text(isAngled ? "<{0}>" : "\"{0}\"", name);
    for (const HalfHeader& header : kHalfHeaders) {
      if (llvm::sys::path::filename(name) != header.name || !seenHalfHeaders.insert(&header).second) continue;
      std::erase(parsed.halfMacros, header.macros.front());
      for (const llvm::StringRef macro : header.macros)
        if (preprocessor.isMacroDefined(macro)) parsed.halfMacros.push_back(macro.str());
    }
  }

  void MacroDefined(const Token& name, const MacroDirective* /*directive*/) override {
    const SourceManager& sources = preprocessor.getSourceManager();
    if (sources.getFileID(name.getLocation()) == sources.getMainFileID())
      parsed.ownMacros.push_back(name.getIdentifierInfo()->getName().str());
  }

private:
  Preprocessor& preprocessor;
  Parsed& parsed;
  llvm::SmallPtrSet<const HalfHeader*, 2> seenHalfHeaders;
};

class ErrorCollector : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < DiagnosticsEngine::Error) return;
    if (diagnostic.getID() == diag::err_embedded_directive && addEmbeddedPragma(diagnostic)) return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    ParseError error{diagnostic.getLocation(), message.str().str(), level == DiagnosticsEngine::Fatal};
    error.isOfSyntax = diagnostic.getID() < diag::DIAG_START_AST;
    // In the last two, Clang has taken the template's arguments for comparisons.
    if (llvm::is_contained<unsigned>(
            {diag::err_template_kw_missing, diag::err_bound_member_function, diag::err_ovl_unresolvable},
            diagnostic.getID()))
      std::tie(error.missingWord, error.missingBefore) = std::pair(Repair::Word::Template, error.location);
    for (const FixItHint& hint : diagnostic.getFixItHints()) {
      if (hint.CodeToInsert != "template " && hint.CodeToInsert != "typename ") continue;
      error.missingWord = hint.CodeToInsert == "template " ? Repair::Word::Template : Repair::Word::Typename;
      error.missingBefore = hint.RemoveRange.getBegin();
    }
    errors.push_back(std::move(error));
  }

  std::vector<ParseError> errors;
  Parsed* parsed = nullptr;

private:
  [[nodiscard]] bool addEmbeddedPragma(const clang::Diagnostic& diagnostic) const {
    const SourceManager& sources = diagnostic.getSourceManager();
    llvm::StringRef rest = sources.getCharacterData(diagnostic.getLocation());
    if (!rest.consume_front("pragma") ||
        rest.ltrim(" \t").take_while([](char c) { return isAsciiIdentifierContinue(c); }) != "approx")
      return false;
    parsed->pragmas.push_back({.pragma = {.location = locate(sources, diagnostic.getLocation())},
                               .position = parsed->tokens.size(),
                               .isInMacroArgument = true});
    return true;
  }
};

/// Changes the text that Clang is given for a file.
void edit(PreprocessorOptions& options, const Path& file, llvm::function_ref<void(std::string&)> change) {
  auto& remapped = options.RemappedFileBuffers;
  const auto known = llvm::find_if(remapped, [&](const auto& entry) { return entry.first == file; });
  const std::string before = known == remapped.end() ? readFile(file) : known->second->getBuffer().str();
  std::string source = before;
  change(source);
  if (source == before) return;
  llvm::MemoryBuffer* buffer = llvm::MemoryBuffer::getMemBufferCopy(source, file.string()).release();
  if (known == remapped.end())
    options.addRemappedFile(file.string(), buffer);
  else
    delete std::exchange(known->second, buffer);
}

/// Gives Clang the draft's annotations, and moves the conditionals to where it then finds them.
void addDraft(PreprocessorOptions& options, Preprocessing& preprocessing) {
  const std::vector<Annotation> all = draftedAnnotations();
  for (auto& [file, conditionals] : preprocessing.conditionals) {
    const std::vector<Annotation> own = annotationsOf(file, all);
    if (own.empty()) continue;
    edit(options, file, [&](std::string& source) {
      const std::vector<AddedText> additions = additionsFor(source, own, Numbering::Stays);
      source = withAdditions(source, additions);
      for (Conditional& conditional : conditionals)
        for (const AddedText& added : llvm::reverse(additions))
          if (added.offset <= conditional.begin)
            conditional.begin += added.text.size(), conditional.end += added.text.size();
    });
  }
}

/// One parse. An exception must not unwind through Clang, which is built without them.
struct Job {
  const ParseRequest& request;
  const Reading& reading;
  llvm::function_ref<void(const Parsed&)> use;
  ErrorCollector collector;
  bool wasUsed = false;
  std::exception_ptr failure;

  bool attempt(llvm::function_ref<void()> work) {
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  }
};

class ParseAction : public ASTFrontendAction {
public:
  explicit ParseAction(Job& job) : job(job), preprocessing(job.request.preprocessing) {}

protected:
  bool BeginInvocation(CompilerInstance& compiler) override {
    return job.attempt([&] {
      PreprocessorOptions& options = compiler.getPreprocessorOpts();
      if (job.reading.conditions == Conditions::Nvccs) decideConditionals(options, preprocessing);
      for (const Path& file : llvm::make_first_range(preprocessing.conditionals))
        edit(options, file, joinChevrons);
      addDraft(options, preprocessing);
      if (!job.reading.appendix.empty())
        edit(options, realPath(job.request.file),
             [&](std::string& source) { source += "\n\n" + job.reading.appendix; });
    });
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    job.collector.parsed = &parsed.emplace(preprocessor);
    followNvcc(preprocessor, preprocessing, *parsed);
    preprocessor.AddPragmaHandler(new ApproxPragmaHandler(*parsed));
    preprocessor.addPPCallbacks(std::make_unique<DirectiveWatcher>(preprocessor, *parsed));
    preprocessor.setTokenWatcher([this, &preprocessor](const Token& token) {
      parsed->tokens.add(token);
      const Repairs& repairs = job.reading.repairs;
      const std::size_t count = parsed->tokens.countGiven();
      for (auto repair = repairs.lower_bound({count});
           repair != repairs.end() && repair->tokensBefore == count; ++repair)
        inject(repair->word, token, preprocessor, *parsed);
    });
    return std::make_unique<ASTConsumer>();
  }

  void EndSourceFileAction() override {
    parsed->context = &getCompilerInstance().getASTContext();
    parsed->errors = job.collector.errors;
    parsed->systemFolders = systemFolders(job.request);
    job.wasUsed = true;
    job.attempt([&] {
      findReachOfErrors(*parsed);
      job.use(*parsed);
    });
  }

private:
  Job& job;
  Preprocessing preprocessing;
  std::optional<Parsed> parsed;
};

} // namespace

const SourceRange* Parsed::conditionalIn(llvm::ArrayRef<SourceRange> code) const {
  for (const SourceRange& conditional : clangConditionals)
    for (const SourceRange range : code) {
      const auto isSpeltInside = [&](std::size_t position) {
        return isWithin(sources(), sources().getSpellingLoc(tokens.locationOf(position)), conditional);
      };
      const TokenRange span = tokens.rangeOf(range);
      if (isWithin(sources(), conditional.getBegin(), range) ||
          llvm::any_of(llvm::seq(span.begin, span.end), isSpeltInside))
        return &conditional;
    }
  return nullptr;
}

std::string Parsed::libraryOf(SourceLocation location) const {
  const auto [known, isNew] = librariesOfFiles.try_emplace(locate(location).file);
  if (isNew) known->second = findLibraryOf(known->first);
  return known->second;
}

std::string Parsed::findLibraryOf(const std::string& file) const {
  for (const std::string& folder : systemFolders)
    if (file.starts_with(folder + (folder.ends_with('/') ? "" : "/"))) return folder;
  // Where the system, pip and CMake put packages, and where projects keep copies of them.
  static const llvm::Regex kPackage(
      "^(/usr(/local)?/include|(.*/)?((site|dist)-packages|_deps|(third|3rd)[-_]?party|extern(al)?|vendor))/"
      "[^/]+/",
      llvm::Regex::IgnoreCase);
  llvm::SmallVector<llvm::StringRef> match;
  return kPackage.match(file, &match) ? match.front().str() : "";
}

void parse(const ParseRequest& request, const Reading& reading, llvm::function_ref<void(const Parsed&)> use) {
  Job job{request, reading, use};
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  tooling::ToolInvocation invocation(clangArguments(request), std::make_unique<ParseAction>(job),
                                     files.get());
  invocation.setDiagnosticConsumer(&job.collector);
  invocation.run();
  if (job.failure) std::rethrow_exception(job.failure);
  const std::vector<ParseError>& errors = job.collector.errors;
  if (!job.wasUsed)
    fail("Clang cannot read {0}: {1}", request.file,
         errors.empty() ? "it gave no reason" : errors.front().message);
}

} // namespace approxcc
