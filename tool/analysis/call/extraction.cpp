#include "analysis/call/host_source.h"

#include <clang/AST/DeclFriend.h>

namespace approxcc {
namespace {

bool isFileScope(const DeclContext* scope) { return scope->isFileContext() || isa<LinkageSpecDecl>(scope); }

/// The declaration at namespace scope whose text holds this one. Null for a function's locals.
const Decl* outermost(const Decl* declaration) {
  if (const auto* shadow = dyn_cast<UsingShadowDecl>(declaration)) declaration = shadow->getIntroducer();
  for (const DeclContext* scope = declaration->getLexicalDeclContext(); !isFileScope(scope);
       scope = declaration->getLexicalDeclContext()) {
    if (scope->isFunctionOrMethod()) return nullptr;
    declaration = patternOf(cast<Decl>(scope));
  }
  const TemplateDecl* described = declaration->getDescribedTemplate();
  return described ? described : declaration;
}

const Decl* templated(const Decl* declaration) {
  if (const auto* befriending = dyn_cast<FriendDecl>(declaration);
      befriending && befriending->getFriendDecl())
    declaration = befriending->getFriendDecl();
  const auto* generic = dyn_cast<TemplateDecl>(declaration);
  return generic && generic->getTemplatedDecl() ? generic->getTemplatedDecl() : declaration;
}

/// A header such as cuRAND's may be the first to include these, and itself be of no use to the host compiler.
bool isSelfContained(llvm::StringRef header) {
  if (!header.contains('.') && !header.contains("__")) return true;
  return llvm::is_contained(
      {"math.h", "stddef.h", "stdint.h", "stdlib.h", "string.h", "cuda_fp16.h", "cuda_bf16.h", "cuComplex.h"},
      header);
}

class Extractor {
public:
  Extractor(const Parsed& parsed, Reach& reach) : parsed(parsed), tokens(parsed.tokens), reach(reach) {}

  std::string run() {
    indexNames(parsed.context->getTranslationUnitDecl());
    std::size_t searched = 0;
    reach.forEachUserDeclaration([&](const Decl* declaration) {
      addWithRedeclarations(declaration);
      while (searched < units.size()) addNamedIn(units[searched++]);
    });
    for (const Decl* unit : units) addText(unit);
    addNamespaceNames(parsed.context->getTranslationUnitDecl());

    std::string source = includes();
    std::size_t emitted = 0;
    for (const auto& [range, piece] : pieces) {
      // Declarations that share a statement, such as `typedef struct {} A;`, come once.
      if (range.begin < emitted) continue;
      source += inNamespacesOf(piece.scope, piece.text);
      emitted = range.end;
    }
    return source;
  }

private:
  struct Piece {
    const DeclContext* scope = nullptr;
    std::string text;
  };

  struct LongestFirst {
    bool operator()(TokenRange a, TokenRange b) const {
      return std::tie(a.begin, b.end) < std::tie(b.begin, a.end);
    }
  };

  /// The host compiler chooses among them again, and would silently take the primary template for a missing one.
  template <class Partial, class Template> void addSpecializations(const Template* primary) {
    if (!primary) return;
    llvm::SmallVector<Partial*> partials;
    primary->getPartialSpecializations(partials);
    for (const Decl* partial : partials) reach.add(partial);
    for (const auto* specialization : primary->specializations())
      if (specialization->isExplicitSpecialization()) reach.add(specialization);
  }

  void addWithRedeclarations(const Decl* reached) {
    if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(reached))
      reach.add(specialization->getSpecializedTemplate());
    if (const auto* specialization = dyn_cast<VarTemplateSpecializationDecl>(reached))
      reach.add(specialization->getSpecializedTemplate());
    if (const auto* function = dyn_cast<FunctionDecl>(reached)) reach.add(function->getPrimaryTemplate());
    addSpecializations<ClassTemplatePartialSpecializationDecl>(dyn_cast<ClassTemplateDecl>(reached));
    addSpecializations<VarTemplatePartialSpecializationDecl>(dyn_cast<VarTemplateDecl>(reached));
    const Decl* pattern = patternOf(reached);
    if (pattern != reached && isa<FunctionDecl>(pattern)) reach.TraverseDecl(pattern);
    for (const Decl* declaration : pattern->redecls()) {
      const Decl* unit =
          declaration->isImplicit() && !isa<UsingShadowDecl>(declaration) ? nullptr : outermost(declaration);
      if (unit && !isLibrary(unit) && units.insert(unit)) reach.TraverseDecl(unit);
    }
  }

  void indexNames(const DeclContext* scope) {
    for (const Decl* declaration : scope->decls()) {
      if (declaration->isImplicit() || isInLibrary(parsed.sources(), declaration->getLocation())) continue;
      if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
        indexNames(cast<DeclContext>(declaration));
      else if (isa<TemplateDecl, TypeDecl, UsingShadowDecl>(declaration) &&
               !isa<ClassTemplateSpecializationDecl>(declaration))
        byName[cast<NamedDecl>(declaration)->getIdentifier()].push_back(declaration);
    }
  }

  /// A template's text may name what no instantiation of it refers to, such as a friend, or a base that another
  /// argument would choose. The host compiler must know those names all the same.
  void addNamedIn(const Decl* unit) {
    const TokenRange range = statementOf(unit);
    std::map<std::size_t, std::size_t> uncalled;
    findUncalled(unit, uncalled);
    bool isFriend = false;
    for (std::size_t i = range.begin; i < range.end; i = uncalled.contains(i + 1) ? uncalled[i + 1] : i + 1) {
      isFriend = tokens.is(i, tok::kw_friend) || (isFriend && !tokens[i].isOneOf(tok::semi, tok::l_paren));
      const bool isQualified = i > 0 && tokens.is(i - 1, tok::coloncolon);
      if (tokens.is(i, tok::identifier) && (isFriend || isQualified || tokens.is(i + 1, tok::less)))
        for (const Decl* named : byName.lookup(tokens[i].getIdentifierInfo()))
          if (!isa<FunctionTemplateDecl>(named) || isFriend || isQualified) reach.add(named);
    }
  }

  [[nodiscard]] TokenRange statementOf(const Decl* unit) const {
    TokenRange range = tokens.rangeOf(unit);
    range.begin = tokens.startAround(range.begin);
    const auto* function = dyn_cast<FunctionDecl>(templated(unit));
    if (function && function->doesThisDeclarationHaveABody() && !function->isDefaulted()) return range;
    for (int depth = 0; range.end < tokens.size() && (depth > 0 || !tokens.is(range.end - 1, tok::semi));
         ++range.end)
      depth += tokens.is(range.end, tok::l_brace) ? 1 : tokens.is(range.end, tok::r_brace) ? -1 : 0;
    return range;
  }

  /// The bodies that the region does not need. They may hold anything, kernel launches too.
  void findUncalled(const Decl* declaration, std::map<std::size_t, std::size_t>& bodies) const {
    declaration = templated(declaration);
    if (const auto* record = dyn_cast<CXXRecordDecl>(declaration))
      for (const Decl* member : record->decls()) findUncalled(member, bodies);
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (!function || function->isImplicit() || function->isDefaulted() ||
        !function->doesThisDeclarationHaveABody() || reach.calls(function))
      return;
    TokenRange body = tokens.rangeOf(function->getBody());
    if (isa<CXXConstructorDecl>(function)) {
      const std::size_t parametersEnd = tokens.positionOf(function->getFunctionTypeLoc().getRParenLoc());
      for (std::size_t i = body.begin; i > parametersEnd; --i)
        if (tokens.is(i, tok::colon)) body.begin = i;
    }
    bodies[body.begin] = body.end;
  }

  void addText(const Decl* unit) {
    const TokenRange range = statementOf(unit);
    std::map<std::size_t, std::size_t> uncalled;
    findUncalled(unit, uncalled);
    std::vector<std::string> words;
    std::size_t next = range.begin;
    for (const auto& [begin, end] : uncalled) {
      llvm::append_range(words, tokens.words({next, begin}));
      words.emplace_back(";");
      next = end;
    }
    llvm::append_range(words, tokens.words({next, range.end}));
    // The code that runs the region derives from its class, and stores into globals that no one here defines.
    if (isa<CXXRecordDecl>(templated(unit)))
      for (std::size_t i = 1; i < words.size(); ++i)
        if (words[i - 1] == "final" && (words[i] == "{" || words[i] == ":")) words[i - 1].clear();
    const auto* variable = dyn_cast<VarDecl>(unit);
    if (variable && !variable->getDefinition() && variable->getMostRecentDecl() == variable)
      std::erase(words, "extern");
    std::string code = llvm::join(words, " ") + "\n";
    if (const auto* packing = templated(unit)->getAttr<MaxFieldAlignmentAttr>())
      code = text("#pragma pack(push, {0})\n{1}#pragma pack(pop)\n", packing->getAlignment() / 8, code);
    pieces[range] = {unit->getLexicalDeclContext(), code};
  }

  /// `using namespace` and namespace aliases, with the namespaces that they name, which may be empty here.
  void addNamespaceNames(const DeclContext* scope) {
    for (const Decl* declaration : scope->decls()) {
      if (declaration->isImplicit() || isInLibrary(parsed.sources(), declaration->getLocation())) continue;
      if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) addNamespaceNames(cast<DeclContext>(declaration));
      const NamespaceDecl* named = nullptr;
      if (const auto* directive = dyn_cast<UsingDirectiveDecl>(declaration))
        named = directive->getNominatedNamespace();
      if (const auto* alias = dyn_cast<NamespaceAliasDecl>(declaration)) named = alias->getNamespace();
      if (!named) continue;
      const TokenRange range = statementOf(declaration);
      emptyNamespaces += inNamespacesOf(named, "");
      pieces[range] = {scope, tokens.spell(range)};
    }
  }

  /// The nearest header that a program may include for a library's declaration, as an `#include` names it.
  [[nodiscard]] std::string headerOf(const Decl* declaration) const {
    const SourceManager& sources = parsed.sources();
    std::string header;
    for (SourceLocation location = sources.getExpansionLoc(declaration->getLocation());
         location.isValid() && sources.isInSystemHeader(location);) {
      const llvm::StringRef file = sources.getFilename(location);
      location = sources.getIncludeLoc(sources.getFileID(location));
      const auto name = parsed.includeNames.find(location);
      if (name == parsed.includeNames.end() || file.contains("__clang_cuda")) break;
      header = name->second;
      if (isSelfContained(llvm::StringRef(header).drop_front().drop_back())) break;
      // What nvcc includes by itself, the stand-ins provide.
      if (llvm::StringRef(header).drop_front().starts_with("cuda_runtime")) return "";
      if (sources.getFilename(location).contains("__clang_cuda")) return "";
    }
    return header;
  }

  [[nodiscard]] std::string includes() const {
    llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> headers;
    for (const Decl* declaration : reach.libraryDeclarations) headers.insert(headerOf(declaration));
    std::string source;
    for (const auto& [name, macro] : parsed.libraryMacros) source += "#define " + macro.definition + "\n";
    for (const std::string& header : headers)
      if (!header.empty()) source += "#include " + header + "\n";
    for (const auto& [name, macro] : parsed.libraryMacros) source += "#undef " + name + "\n";
    return source + emptyNamespaces;
  }

  const Parsed& parsed;
  const TokenStream& tokens;
  Reach& reach;
  llvm::SetVector<const Decl*> units;
  /// The types and templates at namespace scope.
  llvm::DenseMap<const IdentifierInfo*, std::vector<const Decl*>> byName;
  std::map<TokenRange, Piece, LongestFirst> pieces;
  std::string emptyNamespaces;
};

} // namespace

std::string extractDeclarations(const Parsed& parsed, Reach& reach) { return Extractor(parsed, reach).run(); }

std::string inNamespacesOf(const DeclContext* scope, std::string code) {
  for (; scope; scope = scope->getLexicalParent()) {
    const auto* linkage = dyn_cast<LinkageSpecDecl>(scope);
    if (linkage && linkage->hasBraces() && linkage->getLanguage() == LinkageSpecLanguageIDs::C)
      code = text("extern \"C\" {{\n{0}}\n", code);
    if (const auto* space = dyn_cast<NamespaceDecl>(scope))
      code = text("{0}namespace {1} {{\n{2}}\n", space->isInline() ? "inline " : "", space->getName(), code);
  }
  return code;
}

} // namespace approxcc
