#include "analysis/block/block_region.h"

#include "analysis/block/uniformity.h"
#include "analysis/call/variables.h"
#include "analysis/kernel/kernels.h"

namespace approxcc {
namespace {

using Variables = llvm::SetVector<const VarDecl*>;

bool isNeverChanged(const VarDecl* variable) {
  // A group's methods are static, which looks like a change. Nothing can be assigned to a block's group.
  if (const TagDecl* type = variable->getType()->getAsTagDecl();
      isOfGroups(type) && type->getName() == "thread_block")
    return true;
  const auto* owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  if (!owner || !owner->hasBody()) return false;
  const ParentMap parents(owner->getBody());
  return !anyNode(owner->getBody(), [&](const Stmt* node) { return mayChange(parents, node, variable); });
}

/// Whether the node means the same wherever in its function it is evaluated.
bool isTimeless(const Stmt* node) {
  const auto* conversion = dyn_cast<CastExpr>(node);
  if (conversion && conversion->getCastKind() == CK_LValueToRValue) {
    const VarDecl* read = variableHolding(conversion->getSubExpr());
    return read && (isAutomatic(read) || isCompileTimeConstant(read) || isLibrary(read));
  }
  const VarDecl* named = variableNamedBy(node);
  const FunctionDecl* callee = calleeOf(node);
  if (callee && (!isLibrary(callee) || llvm::any_of(callee->parameters(), [](const ParmVarDecl* one) {
        return one->getType()->isPointerType();
      })))
    return false;
  const std::optional<ToolkitFunction> entry = toolkitEntryOf(callee);
  return (!entry || entry->effect == Effect::None || entry->effect == Effect::ThreadIndex) &&
         !writtenBy(node) && !isa<LambdaExpr>(node) && (!isAutomatic(named) || isNeverChanged(named));
}

/// The locals before the region that could as well be computed in it, and that tell threads apart or lead to shared
/// memory.
Variables derivedLocals(const Subject& subject) {
  Variables derived;
  forEachNode(subject.function->getBody(), [&](const Stmt* statement) {
    for (const VarDecl* local : variablesDeclaredBy(statement)) {
      const auto isSeed = [&](const Stmt* node) {
        return isThreadIndex(node) || isShared(variableNamedBy(node)) ||
               derived.contains(variableNamedBy(node)) || isOfGroups(calleeOf(node));
      };
      if (isAutomatic(local) && local->getDeclContext() == subject.function && subject.follows(local) &&
          !local->getType()->isReferenceType() && !isOfGroups(local->getType()->getAsTagDecl()) &&
          anyNode(local->getInit(), isSeed) && !anyNode(local->getInit(), std::not_fn(isTimeless)) &&
          isNeverChanged(local))
        derived.insert(local);
    }
  });
  return derived;
}

/// The function that holds the region, and all that lead to it.
llvm::SetVector<const FunctionDecl*> functionsAround(const Subject& subject, const CallSites& sites) {
  llvm::SetVector<const FunctionDecl*> around;
  around.insert(subject.function);
  for (std::size_t done = 0; done < around.size(); ++done)
    for (const CallSites::Use& use : sites.usesOf(around[done]))
      if (!around[done]->hasAttr<CUDAGlobalAttr>() && mayRunOnDevice(use.caller)) around.insert(use.caller);
  return around;
}

/// Adds what the variables' initialisers name, among the derived locals.
void closeOver(Variables& named, const Variables& derived) {
  for (const VarDecl* local : llvm::reverse(derived))
    if (named.contains(local))
      forEachNode(local->getInit(), [&](const Stmt* node) { named.insert(variableNamedBy(node)); });
  named.remove(nullptr);
}

/// What the rest of the region's kernels names.
Variables namedOutside(const Subject& subject, const CallSites& sites, const Variables& derived) {
  Variables named;
  llvm::SetVector<const FunctionDecl*> functions = functionsAround(subject, sites);
  for (std::size_t done = 0; done < functions.size();)
    forEachOwnNode(functions[done++], [&](const Stmt* node) {
      if (!isa<DeclRefExpr, MemberExpr, CXXConstructExpr>(node) || subject.holds(node->getBeginLoc())) return;
      if (const FunctionDecl* callee = definitionNamedBy(node); callee && !isLibrary(callee))
        functions.insert(callee);
      if (llvm::none_of(derived, [&](const VarDecl* local) {
            return isWithin(subject.sources(), node->getBeginLoc(), local->getSourceRange());
          }))
        named.insert(variableNamedBy(node));
    });
  closeOver(named, derived);
  return named;
}

/// What a local that never changes was set to, and any other expression itself.
const Expr* resolved(const Expr* expression) {
  expression = expression->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
  const VarDecl* variable = variableNamedBy(expression);
  const bool isFixed =
      isAutomatic(variable) && !isa<ParmVarDecl>(variable) && variable->hasInit() && isNeverChanged(variable);
  return isFixed || (variable && isCompileTimeConstant(variable)) ? resolved(variable->getAnyInitializer())
                                                                  : expression;
}

std::optional<std::array<std::int64_t, 3>> shapeOf(const Expr* argument, const ASTContext& context) {
  const Expr* shape = resolved(argument);
  const auto* construction = dyn_cast<CXXConstructExpr>(shape);
  std::array<std::int64_t, 3> sizes = {1, 1, 1};
  for (unsigned axis = 0; axis < (construction ? construction->getNumArgs() : 1); ++axis) {
    Expr::EvalResult size;
    if (!resolved(construction ? construction->getArg(axis) : shape)->EvaluateAsInt(size, context))
      return std::nullopt;
    sizes.at(axis) = size.Val.getInt().getExtValue();
  }
  return sizes;
}

} // namespace

BlockScope blockScopeOf(const Subject& subject, const CallSites& sites,
                        llvm::ArrayRef<const FunctionDecl*> callees) {
  const Variables derived = derivedLocals(subject);
  Variables inside;
  const auto note = [&](const Stmt* node) { inside.insert(variableNamedBy(node)); };
  forEachNode(subject.code, note);
  for (const FunctionDecl* callee : callees) forEachOwnNode(callee, note);
  closeOver(inside, derived);

  const Variables outside = namedOutside(subject, sites, derived);
  // Arrays of no stated size all start at one address.
  const auto isUnsized = [](const VarDecl* variable) {
    return isShared(variable) && variable->hasExternalStorage();
  };
  BlockScope scope;
  for (const VarDecl* variable : llvm::make_filter_range(inside, isShared)) {
    // A callee sets its own before it reads them, as the run checks, so other calls of it see nothing of the region's.
    const bool isCallees = llvm::is_contained(callees, dyn_cast<FunctionDecl>(variable->getDeclContext()));
    if (isUnsized(variable) ? llvm::none_of(outside, isUnsized) : isCallees || !outside.contains(variable))
      scope.scratch.insert(variable);
  }
  llvm::copy_if(derived, std::back_inserter(scope.derived),
                [&](const VarDecl* local) { return inside.contains(local); });
  return scope;
}

std::optional<std::array<std::int64_t, 3>> launchedShape(const Parsed& parsed, const Subject& subject) {
  const auto around = functionsAround(subject, parsed.callSites());
  std::set<std::optional<std::array<std::int64_t, 3>>> shapes;
  for (const LaunchCall& launch : findKernelsAndLaunches(parsed).launches)
    if (around.contains(launch.call->getDirectCallee()->getDefinition()))
      shapes.insert(shapeOf(launch.call->getConfig()->getArg(1), subject.context()));
  return shapes.size() == 1 ? *shapes.begin() : std::nullopt;
}

} // namespace approxcc
