#pragma once

#include "analysis/frontend/syntax.h"

#include <llvm/ADT/SetVector.h>

namespace approxcc {

/// Where a source names each function, with each instantiation on its own.
class CallSites {
public:
  explicit CallSites(const ASTContext& context);

  struct Use {
    const FunctionDecl* caller = nullptr;
    /// A name, a member or a construction. It need not be called.
    const Stmt* name = nullptr;
  };
  [[nodiscard]] std::vector<Use> usesOf(const FunctionDecl* definition) const {
    return uses.lookup(definition);
  }

  /// The user's definitions, and the libraries' templates through which device code may call back into them.
  llvm::SetVector<const FunctionDecl*> functions;

private:
  llvm::DenseMap<const FunctionDecl*, std::vector<Use>> uses;
};

/// Visits a function's body and initialisers. A lambda's body is a function of its own.
void forEachOwnNode(const FunctionDecl* function, llvm::function_ref<void(const Stmt*)> visit);
const FunctionDecl* definitionNamedBy(const Stmt* node);
bool mayRunOnDevice(const FunctionDecl* function);

} // namespace approxcc
