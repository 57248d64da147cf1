// A library's kernels cannot be copied. Where one only applies a functor to each element, a deferred launch of
// approxcc's own takes the place of the call, and an item is one element.
#include "analysis/kernel/kernels.h"

#include "analysis/kernel/source_text.h"

#include <llvm/ADT/MapVector.h>

namespace approxcc {
namespace {

struct Form {
  llvm::StringLiteral name;
  /// See ArgumentRole.
  llvm::StringLiteral roles;
};

/// Thrust's may have a policy first, and CUB's a stream last.
constexpr auto kForms = std::to_array<Form>({{"thrust::transform", "FLOX"},
                                             {"thrust::transform", "FLIOX"},
                                             {"thrust::for_each", "FLX"},
                                             {"thrust::for_each_n", "FNX"},
                                             {"cub::DeviceTransform::Transform", "FONX"},
                                             {"cub::DeviceFor::Bulk", "NX"},
                                             {"cub::DeviceFor::ForEach", "FLX"},
                                             {"cub::DeviceFor::ForEachN", "FNX"}});

/// Without the namespaces that hold a library's version.
std::string plainNameOf(const NamedDecl* declaration) {
  std::string name = declaration->getNameAsString();
  for (const DeclContext* scope = declaration->getDeclContext(); scope; scope = scope->getParent())
    if (const auto* named = dyn_cast<NamedDecl>(scope); named && !scope->isInlineNamespace())
      name.insert(0, named->getNameAsString() + "::");
  return name;
}

bool isClass(QualType type, llvm::StringRef name) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && plainNameOf(record) == name;
}

bool isDevicePointer(QualType type) {
  if (!isClass(type, "thrust::detail::normal_iterator")) return isClass(type, "thrust::device_ptr");
  return isDevicePointer(
      cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs()[0].getAsType());
}

bool isCudaPolicy(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  // A policy of the user's may have algorithms of its own.
  return record && record->hasDefinition() && isLibrary(record) &&
         !record->forallBases([](const CXXRecordDecl* base) {
           return plainNameOf(base) != "thrust::cuda_cub::execution_policy";
         });
}

/// Thrust takes a plain pointer for the host's, unless a policy says otherwise.
bool suits(const Expr* argument, ArgumentRole role, bool takesPointers) {
  const QualType type = argument->IgnoreParenImpCasts()->getType();
  switch (role) {
  case ArgumentRole::Policy: return isCudaPolicy(type);
  case ArgumentRole::Count: return type->isIntegerType();
  case ArgumentRole::Functor: return type->isRecordType();
  case ArgumentRole::Stream: return argument->getType()->isPointerType();
  default:
    return isDevicePointer(type) ||
           (takesPointers &&
            (type->isPointerType() || type->isArrayType() || isClass(type, "thrust::counting_iterator"))) ||
           (role != ArgumentRole::Output && isClass(type, "thrust::counting_iterator") &&
            isClass(cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
                        ->getTemplateArgs()[1]
                        .getAsType(),
                    "thrust::use_default"));
  }
}

std::optional<AlgorithmCall> formOf(const CallExpr* call) {
  const std::string name = plainNameOf(call->getDirectCallee());
  const bool isOfThrust = name.starts_with("thrust::");
  const auto written = llvm::to_vector(llvm::make_filter_range(
      call->arguments(), [](const Expr* each) { return !isa<CXXDefaultArgExpr>(each); }));
  for (const Form& form : kForms)
    for (const std::string& roles :
         {form.roles.str(), isOfThrust ? "P" + form.roles.str() : form.roles.str() + "S"}) {
      const auto isSuited = [&](const auto& each) {
        return suits(std::get<0>(each), static_cast<ArgumentRole>(std::get<1>(each)),
                     !isOfThrust || roles.front() == 'P');
      };
      if (form.name == name && roles.size() == written.size() &&
          llvm::all_of(llvm::zip(written, roles), isSuited))
        return AlgorithmCall{"::" + name, roles, isOfThrust};
    }
  return std::nullopt;
}

bool runsOnHost(const CallExpr* call) {
  return plainNameOf(call->getDirectCallee()).starts_with("thrust::") &&
         llvm::any_of(call->arguments(), [](const Expr* argument) {
           return isClass(argument->getType(), "thrust::detail::normal_iterator") &&
                  !isDevicePointer(argument->getType());
         });
}

/// Those that have been instantiated, also of its bases.
std::vector<const FunctionDecl*> callOperatorsOf(const CXXRecordDecl* record) {
  std::vector<const FunctionDecl*> found;
  if (!record || !record->hasDefinition()) return found;
  for (const NamedDecl* member :
       record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call)))
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(member))
      llvm::append_range(found, generic->specializations());
    else if (const auto* plain = dyn_cast<FunctionDecl>(member))
      found.push_back(plain);
  for (const CXXBaseSpecifier& base : record->bases())
    llvm::append_range(found, callOperatorsOf(base.getType()->getAsCXXRecordDecl()));
  std::erase_if(found, [](const FunctionDecl* one) { return !one->isDefined(); });
  for (const FunctionDecl*& one : found) one = one->getDefinition();
  return found;
}

/// One argument of one instantiation of a call.
struct Use {
  const CallExpr* call;
  QualType functor;
  std::vector<const FunctionDecl*> operators;
};

/// False unless the name is qualified, and has no template arguments.
bool readAlgorithmPlace(const Parsed& parsed, const DeclRefExpr* name, LaunchPlace& place) {
  const TokenStream& tokens = parsed.tokens;
  if (!name || !name->hasQualifier() || name->hasExplicitTemplateArgs()) return false;
  const TokenRange whole = tokens.rangeOf(name);
  if (!readQualifiers(tokens, {whole.begin, whole.end - 1}, place)) return false;
  place.name = landmarkAt(parsed, whole.end - 1);
  if (name->getBeginLoc().isMacroID() || name->getLocation().isMacroID()) return true;
  place.spans.end = parsed.sources().getFileOffset(tokens[whole.end - 1].getEndLoc());
  place.spans.callee = {parsed.sources().getFileOffset(name->getBeginLoc()), place.spans.end};
  return true;
}

Launch describeUse(const Parsed& parsed, const Use& use) {
  Launch launch{.algorithm = formOf(use.call)};
  launch.place.name.location = parsed.locate(use.call->getBeginLoc());
  const auto isFirstPattern = [&](const FunctionDecl* one) {
    return patternOf(one) == patternOf(use.operators.front());
  };
  if (!launch.algorithm)
    launch.obstacle = text("it goes to '{0}' in a form that cannot be deferred; thrust::transform with plain "
                           "pointers or iterators can, but not with a zip or transform iterator",
                           plainNameOf(use.call->getDirectCallee()));
  else if (!use.functor.isTriviallyCopyableType(*parsed.context) ||
           !llvm::all_of(use.operators, isFirstPattern))
    launch.obstacle = "it is not trivially copyable, or has several operator()";
  else if (!readAlgorithmPlace(parsed, dyn_cast<DeclRefExpr>(use.call->getCallee()->IgnoreImpCasts()),
                               launch.place))
    launch.obstacle = "it does not name its algorithm plainly; write that with its namespace";
  return launch;
}

/// All instantiations of a call are rewritten alike, so all must have this functor in one form.
std::vector<Launch> launchesOf(const Parsed& parsed, const std::vector<Use>& uses,
                               const std::vector<const CallExpr*>& all) {
  std::map<SourceLocation, Launch> byPlace;
  for (const Use& use : uses) byPlace.try_emplace(use.call->getEndLoc(), describeUse(parsed, use));
  for (const CallExpr* call : all) {
    const auto own = byPlace.find(call->getEndLoc());
    if (own == byPlace.end() || !own->second.obstacle.empty()) continue;
    const auto use = std::ranges::find(uses, call, &Use::call);
    if (use == uses.end() || formOf(call) != own->second.algorithm ||
        !describeUse(parsed, *use).obstacle.empty())
      own->second.obstacle = "it is in a template whose instantiations differ too much";
  }
  const auto launches = llvm::make_second_range(byPlace);
  return {launches.begin(), launches.end()};
}

} // namespace

bool isAlgorithm(const FunctionDecl* function) {
  if (!function || !function->getIdentifier() || !function->isTemplateInstantiation()) return false;
  const std::string name = plainNameOf(function);
  return name.starts_with("thrust::") || name.starts_with("cub::");
}

void addFunctors(TranslationUnit& unit, const MarkedSource& source,
                 const std::vector<const CallExpr*>& algorithms, bool mayBeEditedInGraph) {
  llvm::MapVector<const FunctionDecl*, std::vector<Use>> byPattern;
  for (const CallExpr* call : algorithms)
    for (const Expr* argument : call->arguments())
      if (const auto operators = callOperatorsOf(argument->getType()->getAsCXXRecordDecl());
          !runsOnHost(call) && !regionsReached(operators, source.subjects).empty())
        byPattern[patternOf(operators.front())].push_back({call, argument->getType(), operators});

  for (const auto& [pattern, uses] : byPattern) {
    std::vector<const FunctionDecl*> operators;
    for (const Use& use : uses)
      llvm::copy_if(use.operators, std::back_inserter(operators),
                    [&](const FunctionDecl* one) { return !llvm::is_contained(operators, one); });
    const bool isLambda = isLambdaCallOperator(pattern);
    Kernel kernel{.name = isLambda ? "lambda" : cast<CXXMethodDecl>(pattern)->getParent()->getNameAsString(),
                  .symbol = text("functor{0}", unit.kernels.size()),
                  .location = source.parsed.locate(pattern->getLocation()),
                  .regions = regionsReached(operators, source.subjects),
                  .launches = launchesOf(source.parsed, uses, algorithms),
                  .isFunctor = true,
                  .mayBeEditedInGraph = mayBeEditedInGraph};
    const Launch& first = kernel.launches.front();
    if (isLambda)
      kernel.obstacle = {
          Severity::Remark, kernel.location,
          "a lambda that a library's kernel runs cannot be copied; make it a struct with an operator()"};
    else if (llvm::none_of(kernel.launches, [](const Launch& launch) { return launch.obstacle.empty(); }))
      kernel.obstacle = {Severity::Remark, first.place.name.location,
                         text("a library's kernel runs '{0}', and {1}", kernel.name, first.obstacle)};
    else
      kernel.deferral = describeDeferral(source, kernel, operators);
    unit.kernels.push_back(std::move(kernel));
  }
}

} // namespace approxcc
