#include "analysis/traffic.h"

#include "analysis/block/uniformity.h"
#include "analysis/call/library_calls.h"
#include "analysis/call/variables.h"

namespace approxcc {
namespace {

/// Each takes a walk over its function. Code with more has a traffic that is of no use as a bound.
constexpr int kMostAccesses = 256;

/// The pointer through which the node reaches memory, or null.
const Expr* pointerFollowedBy(const Stmt* node) {
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(node)) return element->getBase();
  if (const auto* member = dyn_cast<MemberExpr>(node); member && member->isArrow())
    return isa<FieldDecl>(member->getMemberDecl()) ? member->getBase() : nullptr;
  const auto* operation = dyn_cast<UnaryOperator>(node);
  return operation && operation->getOpcode() == UO_Deref ? operation->getSubExpr() : nullptr;
}

bool mayReachMemory(const Stmt* node) {
  const Expr* pointer = pointerFollowedBy(node);
  // A row of an array is only an address.
  if (!pointer || isa<CXXThisExpr>(pointer->IgnoreParenImpCasts()) ||
      cast<Expr>(node)->getType()->isArrayType())
    return false;
  const VarDecl* array = variableHolding(cast<Expr>(node));
  return !array || !(isAutomatic(array) || isShared(array) || array->hasAttr<CUDAConstantAttr>());
}

class TrafficCounter {
public:
  TrafficCounter(const Subject& subject, const CallSites& sites)
      : sites(sites), uniformity(subject, sites, {}) {}

  std::optional<unsigned> around(const FunctionDecl* function, const Stmt* code) {
    const ParentMap parents(function->getBody());
    for (const Stmt* outer = parents.getParent(code); outer; outer = parents.getParent(outer))
      if (const std::optional<Loop> loop = asLoop(outer))
        return bytesIn({function, parents, outer}, loop->body);
    if (function->hasAttr<CUDAGlobalAttr>()) return bytesIn({function, parents}, function->getBody());
    if (const auto [known, isNew] = ofCallers.try_emplace(function); !isNew) return known->second;
    std::optional<unsigned> most;
    for (const CallSites::Use& use : sites.usesOf(function)) {
      if (!mayRunOnDevice(use.caller)) continue;
      const std::optional<unsigned> bytes = around(use.caller, use.name);
      if (!bytes) return std::nullopt;
      most = std::max(most, bytes);
    }
    return ofCallers[function] = most;
  }

private:
  struct Scope {
    const FunctionDecl* function;
    const ParentMap& parents;
    const Stmt* loop = nullptr;
  };

  std::optional<unsigned> bytesIn(const Scope& scope, const Stmt* code) {
    unsigned bytes = 0;
    const bool isUnknown = anyNode(code, [&](const Stmt* node) {
      if (!mayReachMemory(node)) return hidesTraffic(node);
      if (++accesses > kMostAccesses) return true;
      if (isStreamed(scope, node)) {
        const QualType type = cast<Expr>(node)->getType();
        if (type->isIncompleteType() || isRepeatedIn(scope, node)) return true;
        bytes += scope.function->getASTContext().getTypeSizeInChars(type).getQuantity();
      }
      return false;
    });
    return isUnknown ? std::nullopt : std::optional(bytes);
  }

  static bool isRepeatedIn(const Scope& scope, const Stmt* node) {
    for (; node && node != scope.loop; node = scope.parents.getParent(node))
      if (isLoop(node)) return true;
    return false;
  }

  /// The cache serves an address that all threads share, or that stays the same in each turn of the loop.
  bool isStreamed(const Scope& scope, const Stmt* access) {
    if (!uniformity.mayVary(scope.function, access)) return false;
    return !scope.loop || anyNode(access, [&](const Stmt* part) {
      const VarDecl* variable = isa<DeclRefExpr>(part) ? variableNamedBy(part) : nullptr;
      return variable && anyNode(scope.loop, [&](const Stmt* node) {
               return llvm::is_contained(variablesDeclaredBy(node), variable) ||
                      mayChange(scope.parents, node, variable);
             });
    });
  }

  bool hidesTraffic(const Stmt* node) {
    const FunctionDecl* callee = calleeOf(node);
    if (!callee) return isa<CallExpr, AsmStmt>(node);
    if (const std::optional<ToolkitFunction> opaque = opaqueFunctionOf(callee))
      return opaque->effect == Effect::TextureRead ||
             (opaque->effect != Effect::WritesArgument &&
              llvm::any_of(callee->parameters(),
                           [](const ParmVarDecl* each) { return each->getType()->isPointerType(); }));
    if (callee->isTrivial()) return false;
    if (const auto [known, isNew] = hiders.try_emplace(callee, false); !isNew) return known->second;
    const bool hides = !callee->hasBody() || anyNode(callee->getBody(), [&](const Stmt* part) {
      return mayReachMemory(part) || hidesTraffic(part);
    });
    return hiders[callee] = hides;
  }

  const CallSites& sites;
  Uniformity uniformity;
  int accesses = 0;
  std::map<const FunctionDecl*, std::optional<unsigned>> ofCallers;
  std::map<const FunctionDecl*, bool> hiders;
};

} // namespace

std::optional<unsigned> trafficAround(const Subject& subject, const CallSites& sites) {
  return TrafficCounter(subject, sites).around(subject.function, subject.code);
}

} // namespace approxcc
