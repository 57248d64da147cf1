#include "analysis/linking.h"

#include "analysis/call/reach.h"
#include "analysis/effects/effects.h"

#include <llvm/Support/Regex.h>

namespace approxcc {
namespace {

/// Of the names that two sources both define.
constexpr const char* kRenamed = "approxcc_linked{0}_{1}";

std::string plainTypeOf(const ValueDecl* value) {
  return value->getType().getCanonicalType().getAsString(plainPolicy(value->getASTContext()));
}

/// The same in each source that declares the function.
std::string identityOf(const FunctionDecl* function) {
  if (function->isExternC()) return function->getNameAsString();
  std::string identity;
  llvm::raw_string_ostream stream(identity);
  function->getNameForDiagnostic(stream, plainPolicy(function->getASTContext()), /*Qualified=*/true);
  return identity + " " + plainTypeOf(function);
}

std::string withoutRenaming(std::string code) {
  static const llvm::Regex kPrefix(text(kRenamed, "[0-9]+", ""));
  while (kPrefix.match(code)) code = kPrefix.sub("", code);
  return code;
}

/// What the user's code in one source defines.
class Definitions : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Definitions(const Parsed& parsed) : sources(parsed.sources()) {
    ShouldVisitTemplateInstantiations = true;
    TraverseDecl(parsed.context->getTranslationUnitDecl());
  }

  bool TraverseDecl(const Decl* declaration) final {
    if (!declaration || (!isa<TranslationUnitDecl>(declaration) && isLibrary(declaration))) return true;
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    const auto* variable = dyn_cast<VarDecl>(declaration);
    const auto* tag = dyn_cast<TagDecl>(declaration);
    const bool defines = (function && function->doesThisDeclarationHaveABody()) ||
                         (variable && variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly) ||
                         (tag && tag->isThisDeclarationADefinition()) ||
                         isa<TypedefNameDecl, EnumConstantDecl>(declaration);
    if (defines) note(cast<NamedDecl>(declaration));
    return function || variable || ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  /// Those that another source can call, by their identity.
  std::map<std::string, const FunctionDecl*> functions;
  /// At namespace scope: all, and those of the source's own text.
  std::set<std::string> names, ownNames;

private:
  void note(const NamedDecl* definition) {
    if (const auto* function = dyn_cast<FunctionDecl>(definition);
        function && !function->isDependentContext() && function->isExternallyVisible())
      functions[identityOf(function)] = function;
    if (!definition->getIdentifier() || !definition->getDeclContext()->getRedeclContext()->isFileContext())
      return;
    names.insert(definition->getNameAsString());
    if (sources.isInMainFile(definition->getLocation())) ownNames.insert(definition->getNameAsString());
  }

  const SourceManager& sources;
};

struct Declared {
  explicit Declared(const FunctionDecl* function)
      : name(function->getNameAsString()), type(plainTypeOf(function)) {
    const Location at = locate(function->getASTContext().getSourceManager(), function->getLocation());
    place = text("{0}:{1}", displayPath(at.file).string(), at.line);
  }

  std::string name, type, place;
};

/// By their identities.
using WantedFunctions = std::map<std::string, Declared>;

/// All that a function reaches, as text. Adds the functions that it reaches and that have no body to `undefined`.
std::set<std::string> meaningOf(const Parsed& parsed, const FunctionDecl* function,
                                WantedFunctions& undefined) {
  const Subject whole = wholeOf(function);
  const Reach reach(whole);
  std::set<std::string> meaning;
  for (const SourceRange range : reachedCode(whole, reach))
    meaning.insert(withoutRenaming(parsed.tokens.spell(parsed.tokens.rangeOf(range))));
  for (const Decl* declaration :
       llvm::concat<const Decl* const>(reach.userDeclarations, reach.libraryDeclarations)) {
    const auto* value = dyn_cast<ValueDecl>(declaration);
    if (!value) continue;
    const auto* enumerator = dyn_cast<EnumConstantDecl>(value);
    meaning.insert(withoutRenaming(value->getNameAsString() + (isLibrary(value) ? " of a library " : " ") +
                                   plainTypeOf(value) +
                                   (enumerator ? llvm::toString(enumerator->getInitVal(), 10) : "")));
    if (const auto* callee = dyn_cast<FunctionDecl>(value);
        callee && effectOfEntering(callee).effect == Effect::HiddenBody)
      undefined.try_emplace(identityOf(callee), callee);
  }
  return meaning;
}

struct LinkedSource {
  ParseRequest request;
  std::set<std::string> names, ownNames;
  std::vector<std::string> ownMacros;
};

} // namespace

/// The sources that one region needs.
struct CalleeSearch {
  const ParseRequest& request;
  Location where;
  WantedFunctions wanted;
  std::map<std::string, LinkedSource> sources;

  struct Callee {
    std::string file;
    std::set<std::string> meaning;
  };
  std::map<std::string, Callee> callees;

  void run() {
    std::set<std::string> searched;
    for (std::size_t known = 0; known != wanted.size();) {
      known = wanted.size();
      std::map<std::string, ParseRequest> candidates;
      for (const auto& [identity, declared] : wanted)
        if (searched.insert(identity).second)
          for (ParseRequest& other : request.sourcesNaming(declared.name))
            candidates.try_emplace(other.file, std::move(other));
      for (const ParseRequest& other : llvm::make_second_range(candidates))
        parse(other, {}, [&](const Parsed& parsed) { takeFrom(other, parsed); });
    }
  }

  void takeFrom(const ParseRequest& other, const Parsed& parsed) {
    const Definitions defined(parsed);
    std::set<std::string> taken;
    for (std::size_t known = 0; known != wanted.size();) {
      known = wanted.size();
      for (const auto& [identity, function] : defined.functions) {
        if (!wanted.contains(identity) || !isDeviceCode(function) || !taken.insert(identity).second) continue;
        // A C function has no overloads, so its definition is found though the types may differ.
        if (const Declared given(function), &asked = wanted.at(identity); given.type != asked.type)
          refuseAt(where,
                   "it calls '{0}', which {1} declares as '{2}', but {3} defines as '{4}'; declare it in one "
                   "header",
                   asked.name, asked.place, asked.type, given.place, given.type);
        Callee found{other.file, meaningOf(parsed, function, wanted)};
        const Callee& first = callees.try_emplace(identity, found).first->second;
        if (first.meaning != found.meaning)
          refuseAt(where, "it calls '{0}', which both {1} and {2} define; define that in a header",
                   wanted.at(identity).name, first.file, other.file);
        if (first.file == other.file)
          sources.try_emplace(other.file, other, defined.names, defined.ownNames, parsed.ownMacros);
      }
    }
  }
};

namespace {

/// Includes each linked source, with its own macros and none of the source's before it.
std::string appendixOf(const CalleeSearch& search, const Parsed& parsed) {
  std::string appendix;
  std::set<std::string> taken = Definitions(parsed).names;
  std::vector<std::string> macros = commandLineMacros(search.request);
  llvm::append_range(macros, parsed.ownMacros);
  for (const auto& [number, source] : llvm::enumerate(llvm::make_second_range(search.sources))) {
    for (const std::string& macro : macros) appendix += text("#undef {0}\n", macro);
    macros = commandLineMacros(source.request);
    llvm::append_range(macros, source.ownMacros);
    for (const llvm::StringRef definition : commandLineDefinitions(source.request))
      appendix += text("#define {0} {1}\n", definition.split('=').first,
                       definition.contains('=') ? definition.split('=').second : "1");
    for (const std::string& name : source.ownNames) {
      const auto isNamed = [&](const auto& function) { return function.second.name == name; };
      if (!taken.contains(name) || llvm::any_of(search.wanted, isNamed)) continue;
      appendix += text("#define {0} {1}\n", name, text(kRenamed, number, name));
      macros.push_back(name);
    }
    taken.insert(source.names.begin(), source.names.end());
    appendix += text("#include \"{0}\"\n", realPath(source.request.file).string());
  }
  return appendix;
}

ParseRequest joinedRequest(const CalleeSearch& search) {
  ParseRequest joined = search.request;
  for (const LinkedSource& source : llvm::make_second_range(search.sources)) {
    llvm::append_range(joined.preprocessorFlags, includeFlags(source.request));
    const auto& conditionals = source.request.preprocessing.conditionals;
    joined.preprocessing.conditionals.insert(conditionals.begin(), conditionals.end());
  }
  return joined;
}

[[noreturn]] void refuseOtherMeaning(const CalleeSearch& search, const std::string& identity) {
  refuseAt(
      search.where,
      "it calls '{0}', and {1}, which defines that, gives some name another meaning than this file does; "
      "declare what both files use in one header",
      search.wanted.at(identity).name, search.callees.at(identity).file);
}

void checkMeaningIsKept(const CalleeSearch& search, const Parsed& joined) {
  const Definitions defined(joined);
  WantedFunctions undefined;
  for (const auto& [identity, callee] : search.callees)
    if (const auto found = defined.functions.find(identity);
        found == defined.functions.end() ||
        !std::ranges::includes(meaningOf(joined, found->second, undefined), callee.meaning))
      refuseOtherMeaning(search, identity);
}

Region describeJoined(const CalleeSearch& search, const Parsed& joined, const Region& alone,
                      const Clauses& clauses, std::size_t ownPragmas) {
  const Marks marks = findMarks(joined);
  for (const Subject& subject : marks.byPragma[alone.site.pragma].subjects) {
    if (signatureOf(subject) != alone.signature) continue;
    Description description = describeRegion(joined, marks, alone.site.pragma, subject, clauses);
    // Two declarations of a C function may still differ.
    for (const FunctionDecl* callee : description.undefinedCallees)
      if (search.callees.contains(identityOf(callee))) refuseOtherMeaning(search, identityOf(callee));
    Region region = std::move(description.region);
    if (region.refusal) region.refusal->message = withoutRenaming(region.refusal->message);
    for (Diagnostic& cause : region.furtherCauses) cause.message = withoutRenaming(cause.message);
    for (const std::size_t inner : region.innerPragmas)
      if (inner >= ownPragmas)
        refuseAt(joined.pragmas[inner].pragma.location,
                 "it calls this region of another file, whose error would add to its own; remove one of the "
                 "two pragmas");
    return region;
  }
  return alone;
}

} // namespace

Region Linker::complete(Description description, const Clauses& clauses) {
  Region& region = description.region;
  if (description.undefinedCallees.empty() || !request.sourcesNaming) return region;
  std::set<std::string> identities;
  for (const FunctionDecl* callee : description.undefinedCallees) identities.insert(identityOf(callee));
  std::shared_ptr<const CalleeSearch>& earlier = searches[identities];
  CalleeSearch search = earlier ? *earlier : CalleeSearch{request};
  search.where = region.location;
  try {
    if (!earlier) {
      for (const FunctionDecl* callee : description.undefinedCallees)
        search.wanted.try_emplace(identityOf(callee), callee);
      search.run();
      earlier = std::make_shared<CalleeSearch>(search);
    }
    if (search.sources.empty()) return region;
    parse(joinedRequest(search), {reading.conditions, reading.repairs, appendixOf(search, parsed)},
          [&](const Parsed& joined) {
            checkMeaningIsKept(search, joined);
            region = describeJoined(search, joined, region, clauses, parsed.pragmas.size());
          });
  } catch (const Refusal& refusal) {
    region.refusal = refusal.diagnostic;
    region.furtherCauses.clear();
  }
  for (const auto& [file, source] : search.sources) {
    region.origin.linkedSources.push_back(realPath(file));
    llvm::append_range(region.origin.linkedFiles,
                       llvm::make_first_range(source.request.preprocessing.conditionals));
  }
  return region;
}

} // namespace approxcc
