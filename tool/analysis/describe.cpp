#include "analysis/describe.h"

#include "analysis/call/host_source.h"
#include "analysis/contraction/matrix.h"
#include "analysis/frontend/clause_values.h"
#include "analysis/routine/routine.h"

#include <numeric>

namespace approxcc {
namespace {

void addNames(Region& region, const Subject& subject, const Clauses& clauses) {
  const FunctionDecl* function = subject.namedFunction();
  region.name = region.qualifiedName = function ? function->getNameAsString() : "lambda";
  for (const DeclContext* scope = function ? function->getParent() : nullptr; scope;
       scope = scope->getParent())
    if (const auto* named = dyn_cast<NamedDecl>(scope); named && named->getIdentifier())
      region.qualifiedName = named->getNameAsString() + "::" + region.qualifiedName;
  if (!clauses.name.empty()) region.name = region.qualifiedName = clauses.name;
  if (!function) return;

  const PrintingPolicy policy = plainPolicy(subject.context());
  llvm::raw_string_ostream signature(region.signature);
  function->getNameForDiagnostic(signature, policy, /*Qualified=*/true);
  const auto typeOf = [&](const ParmVarDecl* parameter) {
    return parameter->getType().getCanonicalType().getAsString(policy);
  };
  signature << "(" << llvm::join(llvm::map_to_vector(function->parameters(), typeOf), ", ") << ")";
}

void addResultType(Site& site, const Subject& subject) {
  const QualType declared = patternOf(subject.function)->getDeclaredReturnType();
  const QualType type = subject.function->getReturnType();
  site.resultIsDeduced = declared->getContainedDeducedType() != nullptr;
  if (type->isVoidType()) return;
  // A template's own words for the type hold in every instantiation, and need no later declaration.
  const bool usesOwnWords = !site.resultIsDeduced && declared->isDependentType();
  site.resultType = usesOwnWords ? declared.getAsString(plainPolicy(subject.context()))
                                 : qualifiedTypeName(subject.context(), type);
}

void addSite(Region& region, const Parsed& parsed, const Subject& subject) {
  Site& site = region.site;
  site.form = subject.form;
  site.isConstexpr = subject.function->isConstexpr() && !isLambdaCallOperator(subject.function);
  if (subject.form == RegionForm::Statement) return;
  const std::size_t body = parsed.tokens.positionOf(subject.code->getBeginLoc());
  for (std::size_t i = parsed.pragmas[site.pragma].position; i < body; ++i)
    site.bodyBrace += parsed.tokens.is(i, tok::l_brace) ? 1 : 0;
  addResultType(site, subject);
}

bool capturesByDefault(const DeclContext* scope) {
  if (!isLambdaCallOperator(scope)) return false;
  return cast<CXXRecordDecl>(scope->getParent())->getLambdaCaptureDefault() != LCD_None;
}

void checkPlace(const Region& region, const Mark& mark, const Subject& subject) {
  const auto refuse = [&](const char* message) { refuseAt(region.location, message); };
  const bool isFunction = subject.form == RegionForm::Function;
  if (!isDeviceCode(subject.function)) refuse("it is not device code; mark its function __device__");
  if (isFunction && subject.function->hasAttr<CUDAGlobalAttr>())
    refuse("it is a whole kernel; put the pragma before the block in it that does the work, or add `matmul` "
           "if it is a matrix product");
  if (isFunction &&
      (isa<CXXConstructorDecl, CXXDestructorDecl>(subject.function) || !isa<CompoundStmt>(subject.code)))
    refuse("it is a constructor or a destructor; put the pragma before a block in it");
  if (mark.splitsLoopHint) refuse("its pragma parts a loop from the pragma above; swap the two");
  if (isa<DeclStmt>(subject.code))
    refuse("it is a declaration; declare the variable before the pragma, and assign it in the region");
}

void checkParsed(const Parsed& parsed, llvm::ArrayRef<SourceRange> code) {
  if (const ParseError* error = parsed.errorIn(code)) throw Refusal(explainParseError(parsed, *error));
}

void checkSameForNvcc(const Parsed& parsed, llvm::ArrayRef<SourceRange> code) {
  if (const SourceRange* conditional = parsed.conditionalIn(code))
    refuseAt(parsed.locate(conditional->getBegin()),
             "its code depends on this condition, which approxcc cannot make Clang decide as nvcc "
             "does; test a macro of your own instead");
}

/// The user's macros that the system headers of the code's own callees read. They are part of what it means.
std::string libraryMacrosOf(const Parsed& parsed, const Reach& reach) {
  const SourceManager& sources = parsed.sources();
  std::string definitions;
  for (const auto& [name, macro] : parsed.libraryMacros)
    if (llvm::any_of(reach.libraryDeclarations, [&](const Decl* declaration) {
          return macro.readers.contains(
              sources.getFileID(sources.getExpansionLoc(declaration->getLocation())));
        }))
      definitions += "\n" + macro.definition;
  return definitions;
}

std::vector<std::size_t> innerPragmas(const Marks& marks, std::size_t own, const Subject& subject,
                                      const Reach& reach) {
  std::vector<std::size_t> inner;
  const auto isRun = [&](const Subject& other) {
    return reach.userDeclarations.contains(other.function) ||
           (other.function == subject.function && subject.holds(other.code->getBeginLoc()));
  };
  for (const auto& [pragma, mark] : llvm::enumerate(marks.byPragma))
    if (pragma != own && llvm::any_of(mark.subjects, isRun)) inner.push_back(pragma);
  return inner;
}

void describeMatrix(Region& region, const Parsed& parsed, const Marks& marks, const Subject& marked,
                    const Clauses& clauses) {
  const Subject kernel = kernelAround(marked, region.location);
  Reach reach(kernel);
  checkParsed(parsed, {kernel.function->getSourceRange()});
  checkParsed(parsed, reachedCode(kernel, reach));
  const ClauseValues values = evaluateClauses(marked, clauses);
  const std::string meaning = addContraction(region, parsed, marked, clauses, reach);
  checkSameForNvcc(parsed, reachedCode(kernel, reach));
  region.innerPragmas = innerPragmas(marks, region.site.pragma, kernel, reach);
  applyClauses(region, clauses, values, {});
  addFingerprints(region, kernel, reach, parsed.tokens, meaning);
}

} // namespace

Region describeRegion(const Parsed& parsed, const Marks& marks, std::size_t pragma, const Subject& subject,
                      const Clauses& clauses) {
  Region region;
  region.location = parsed.pragmas[pragma].pragma.location;
  region.site.pragma = pragma;
  region.kind = clauses.isMatrix ? RegionKind::Matrix : RegionKind::Call;
  addNames(region, subject, clauses);
  addSite(region, parsed, subject);
  try {
    if (std::optional<Diagnostic> error = fileWideError(parsed, marks)) throw Refusal(*std::move(error));
    if (!subject.context().getLangOpts().CPlusPlus14)
      refuseAt(region.location, "generated code needs C++14; compile with -std=c++14 or later");
    if (clauses.isMatrix) {
      describeMatrix(region, parsed, marks, subject, clauses);
      return region;
    }
    checkPlace(region, marks.byPragma[pragma], subject);
    Reach reach(subject);
    checkParsed(parsed, {subject.function->getSourceRange()});
    checkParsed(parsed, reachedCode(subject, reach));
    const ClauseValues values = evaluateClauses(subject, clauses);

    Executor executor(subject, [&](const std::string& input) -> std::optional<double> {
      const std::optional<std::size_t> clause = rangeClauseOf(clauses, input);
      return clause ? std::optional(std::midpoint(values.ranges[*clause].low, values.ranges[*clause].high))
                    : std::nullopt;
    });
    executor.run();
    // A library's template may call back into the user's code.
    for (const FunctionDecl* callee : executor.callees) {
      checkParsed(parsed, {callee->getSourceRange()});
      reach.add(callee);
    }
    checkSameForNvcc(parsed, reachedCode(subject, reach));
    const Interface interface = inferInterface(subject, executor, clauses);
    region.inputs = interface.inputs;
    region.outputs = interface.outputs;
    region.hazards = executor.memory.hazards.among(interface.inputSlots);
    region.site.mustBeApart = interface.mustBeApart;
    region.site.copies = interface.copies;
    const std::string ownCode = llvm::join(parsed.tokens.words(parsed.tokens.rangeOf(subject.code)), " ");
    if (executor.firstReturn) {
      addResultType(region.site, subject);
      region.site.returningCode = ownCode;
    }
    region.issueSlots = std::max(0.0, executor.cost - interface.conditionCost);
    region.innerPragmas = innerPragmas(marks, pragma, subject, reach);
    applyClauses(region, clauses, values, interface.knownNames);
    if (capturesByDefault(subject.function)) region.site.capturingCode = ownCode;
    addFingerprints(region, subject, reach, parsed.tokens, libraryMacrosOf(parsed, reach));
    addHostSource(region, parsed, subject, executor, interface, reach);
    addRoutine(region, subject, executor, interface);
  } catch (const Refusal& refusal) {
    region.refusal = refusal.diagnostic;
  }
  return region;
}

std::optional<Diagnostic> fileWideError(const Parsed& parsed, const Marks& marks) {
  for (const ParseError& error : parsed.errors) {
    const auto holdsError = [&](SourceRange body) {
      return isWithin(parsed.sources(), error.location, body);
    };
    if (error.isFatal || error.location.isInvalid() ||
        (!isInLibrary(parsed.sources(), error.location) && llvm::none_of(marks.bodies, holdsError)))
      return explainParseError(parsed, error);
  }
  return std::nullopt;
}

Diagnostic explainParseError(const Parsed& parsed, const ParseError& error) {
  const Location location = parsed.locate(error.location);
  return {.location = location.line == 0 ? parsed.pragmas.front().pragma.location : location,
          .message = text("Clang, which approxcc reads code with, cannot parse this: {0}", error.message)};
}

} // namespace approxcc
