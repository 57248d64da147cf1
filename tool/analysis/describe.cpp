#include "analysis/describe.h"

#include "analysis/block/block_region.h"
#include "analysis/call/host_source.h"
#include "analysis/call/variables.h"
#include "analysis/contraction/matrix.h"
#include "analysis/cublas/marked_call.h"
#include "analysis/frontend/clause_values.h"
#include "analysis/routine/routine.h"
#include "analysis/traffic.h"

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
  region.signature = signatureOf(subject);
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

/// Refuses a place whose code cannot be analysed as a region.
void checkForm(const Region& region, const Subject& subject) {
  const auto refuse = [&](const char* message) { refuseAt(region.location, message); };
  const bool isFunction = subject.form == RegionForm::Function;
  if (isFunction && subject.function->hasAttr<CUDAGlobalAttr>())
    refuse("it is a whole kernel; put the pragma before the block in it that does the work, or add `matmul` "
           "if it is a matrix product");
  if (isFunction &&
      (isa<CXXConstructorDecl, CXXDestructorDecl>(subject.function) || !isa<CompoundStmt>(subject.code)))
    refuse("it is a constructor or a destructor; put the pragma before a block in it");
  if (isa<DeclStmt>(subject.code))
    refuse("it is a declaration; declare the variable before the pragma, and assign it in the region");
}

void checkParsed(const Parsed& parsed, llvm::ArrayRef<SourceRange> code) {
  if (const ParseError* error = parsed.errorIn(code)) throw Refusal(explainParseError(parsed, *error));
}

void checkSameForNvcc(const Parsed& parsed, const Subject& subject, const Reach& reach) {
  const SourceRange* conditional = parsed.conditionalIn(reachedCode(subject, reach));
  if (!conditional) return;
  const std::string library = parsed.libraryOf(conditional->getBegin());
  refuseAt(parsed.locate(conditional->getBegin()),
           "its code depends on this condition, which approxcc cannot make Clang decide as nvcc does; {0}",
           library.empty() || library == parsed.libraryOf(subject.code->getBeginLoc())
               ? "test a macro of your own instead"
               : "move what uses that library out of the region");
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
  checkSameForNvcc(parsed, kernel, reach);
  region.innerPragmas = innerPragmas(marks, region.site.pragma, kernel, reach);
  applyClauses(region, clauses, values, {});
  addFingerprints(region, kernel, reach, parsed.tokens, meaning);
}

void describeLibraryCall(Description& description, const Parsed& parsed, const Subject& marked,
                         const Clauses& clauses) {
  checkParsed(parsed, {marked.code->getSourceRange()});
  const ClauseValues values = evaluateClauses(marked, clauses);
  auto [call, cases] = cublas::readMarkedCall(description.region, parsed, marked);
  if (!clauses.contraction.empty())
    refuseAt(description.region.location,
             "a call of cuBLAS says itself what it computes; write `matmul` alone");
  // Not of the whole statement, since a checking macro's __LINE__ would make each edit above it a new region.
  const Reach reach(call);
  for (auto& [region, label] : cases) {
    applyClauses(region, clauses, values, {});
    addFingerprints(region, call, reach, parsed.tokens, "cublas " + label);
  }
  description.region = cases.front().first;
  llvm::append_range(description.otherCases, llvm::drop_begin(llvm::make_first_range(cases)));
}

/// Describes a call region, and collects every cause for refusing it.
struct CallDescription {
  Description& description;
  const Parsed& parsed;
  const Marks& marks;
  const Subject& subject;
  const Clauses& clauses;
  std::vector<Diagnostic>& causes;
  Region& region = description.region;

  void run() {
    const auto object = [&](const char* message) {
      causes.push_back({.location = region.location, .message = message});
    };
    if (!isDeviceCode(subject.function)) object("it is not device code; mark its function __device__");
    if (marks.byPragma[region.site.pragma].splitsLoopHint)
      object("its pragma parts a loop from the pragma above; swap the two");
    checkForm(region, subject);
    Reach reach(subject);
    checkParsed(parsed, {subject.function->getSourceRange()});
    checkParsed(parsed, reachedCode(subject, reach));
    const ClauseValues values = evaluateClauses(subject, clauses);

    std::unique_ptr<Executor> executor = execute(values);
    if (executor->hasBlockBarrier) retryForBlock(executor, values, reach);
    description.undefinedCallees.assign(executor->undefinedCallees.begin(), executor->undefinedCallees.end());
    // A library's template may call back into the user's code.
    for (const FunctionDecl* callee : executor->callees) {
      checkParsed(parsed, {callee->getSourceRange()});
      reach.add(callee);
    }
    executor->trace.attempt([&] { checkSameForNvcc(parsed, subject, reach); });
    const std::vector<std::string> shape =
        executor->block ? readShape(*executor) : std::vector<std::string>();
    const Interface interface = inferInterface(parsed, subject, *executor, clauses);
    if (executor->block)
      region.site.block.emplace(blockSiteOf(subject, parsed.callSites(), *executor, interface)).shape = shape;
    llvm::append_range(causes, executor->trace.causes);
    if (causes.empty()) fill(*executor, interface, reach, values);
  }

  /// A barrier makes it a block's region only if its threads pass values on. Otherwise the barrier can be moved out.
  void retryForBlock(std::unique_ptr<Executor>& executor, const ClauseValues& values, Reach& reach) {
    std::unique_ptr<Executor> together =
        execute(values, blockScopeOf(subject, parsed.callSites(), executor->callees.getArrayRef()));
    const Outside& outside = together->memory.outside;
    const auto writesShared = [&](const Slot& slot) {
      return !slot.writes.empty() && isShared(dyn_cast_or_null<VarDecl>(outside.objects[slot.object].root));
    };
    if (!together->memory.scratch.isUsed() && llvm::none_of(outside.slots, writesShared)) return;
    executor = std::move(together);
    for (const VarDecl* local : executor->block->derived) {
      reach.defaults.insert(local->getInit());
      reach.TraverseStmt(local->getInit());
    }
  }

  /// A local that only ever holds one number needs no range. The fingerprint leaves these out, so that it is that of
  /// a model that was fitted to a profile.
  void addFixedValues(const Executor& executor, const Interface& interface) {
    const Outside& outside = executor.memory.outside;
    for (auto [input, slot] : llvm::zip_equal(region.inputs, interface.inputSlots))
      if (const auto value = fixedValueOf(subject, outside.objectOf(slot).root);
          value && !input.range && outside.slots[slot].writes.empty())
        input.range = Range{*value, *value};
  }

  void addLaunchedShape() {
    const auto shape = launchedShape(parsed, subject);
    for (Input& input : region.inputs)
      if (shape && !input.range && input.code.starts_with("blockDim.")) {
        const auto size = static_cast<double>(shape->at(input.code.back() - 'x'));
        input.range = Range{size, size};
      }
  }

  std::unique_ptr<Executor> execute(const ClauseValues& values,
                                    std::optional<BlockScope> block = std::nullopt) {
    const auto expectation = [&](const std::string& input) -> std::optional<double> {
      const std::optional<std::size_t> clause = rangeClauseOf(clauses, input);
      return clause ? std::optional(std::midpoint(values.ranges[*clause].low, values.ranges[*clause].high))
                    : std::nullopt;
    };
    auto executor = std::make_unique<Executor>(parsed, subject, expectation, std::move(block));
    try {
      executor->run();
    } catch (const TooLarge&) {
      llvm::append_range(causes, executor->trace.causes);
      throw;
    }
    return executor;
  }

  void fill(Executor& executor, const Interface& interface, Reach& reach, const ClauseValues& values) {
    region.inputs = interface.inputs;
    region.outputs = interface.outputs;
    region.hazards = executor.memory.hazards.among(interface.inputSlots);
    region.site.mustBeApart = interface.mustBeApart;
    region.site.copies = interface.copies;
    const std::string ownCode =
        llvm::join(parsed.tokens.words(parsed.tokens.rangeOf(subject.code), Dialect::Device), " ");
    if (executor.firstReturn) {
      addResultType(region.site, subject);
      region.site.returningCode = ownCode;
    }
    const Work work = {std::max(0.0, executor.cost.slots - interface.conditionCost), executor.cost.doubles};
    region.evidence = {.mean = work, .scattered = work, .sure = work};
    region.innerPragmas = innerPragmas(marks, region.site.pragma, subject, reach);
    applyClauses(region, clauses, values, interface.knownNames);
    if (executor.block)
      addLaunchedShape();
    else
      region.traffic = trafficAround(subject, parsed.callSites());
    if (capturesByDefault(subject.function)) region.site.capturingCode = ownCode;
    addFingerprints(region, subject, reach, parsed.tokens, libraryMacrosOf(parsed, reach));
    addFixedValues(executor, interface);
    addGpuSource(region, parsed, subject, executor, interface, reach);
    addHostSource(region, parsed, subject, executor, interface, reach);
    addRoutine(region, subject, executor, interface);
  }
};

} // namespace

std::string signatureOf(const Subject& subject) {
  const FunctionDecl* function = subject.namedFunction();
  if (!function) return "";
  const PrintingPolicy policy = plainPolicy(subject.context());
  std::string signature;
  llvm::raw_string_ostream stream(signature);
  function->getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  const auto typeOf = [&](const ParmVarDecl* parameter) {
    return parameter->getType().getCanonicalType().getAsString(policy);
  };
  return signature + "(" + llvm::join(llvm::map_to_vector(function->parameters(), typeOf), ", ") + ")";
}

Description describeRegion(const Parsed& parsed, const Marks& marks, std::size_t pragma,
                           const Subject& subject, const Clauses& clauses) {
  Description description;
  Region& region = description.region;
  region.location = parsed.pragmas[pragma].pragma.location;
  region.site.pragma = pragma;
  region.kind = clauses.isMatrix ? RegionKind::Matrix : RegionKind::Call;
  addNames(region, subject, clauses);
  addSite(region, parsed, subject);
  std::vector<Diagnostic> causes;
  if (!subject.context().getLangOpts().CPlusPlus14)
    causes.push_back({.location = region.location,
                      .message = "generated code needs C++14; compile with -std=c++14 or later"});
  try {
    if (parsed.fileWideError) throw Refusal(explainParseError(parsed, *parsed.fileWideError));
    const bool isOnHost = !isDeviceCode(subject.function);
    if (isOnHost && !clauses.isMatrix && !cublas::productCallsIn(subject.code).empty())
      refuseAt(region.location, "it is a product of cuBLAS; add `matmul` to the pragma");
    if (clauses.isMatrix && isOnHost)
      describeLibraryCall(description, parsed, subject, clauses);
    else if (clauses.isMatrix)
      describeMatrix(region, parsed, marks, subject, clauses);
    else
      CallDescription{description, parsed, marks, subject, clauses, causes}.run();
  } catch (const Refusal& refusal) {
    causes.push_back(refusal.diagnostic);
  } catch (const TooLarge& error) {
    causes.push_back({.location = region.location, .message = error.what()});
  }
  if (!causes.empty()) {
    region.refusal = causes.front();
    region.furtherCauses.assign(causes.begin() + 1, causes.end());
  }
  return description;
}

} // namespace approxcc
