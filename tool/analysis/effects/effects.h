#pragma once

#include "analysis/effects/toolkit_functions.h"
#include "analysis/frontend/syntax.h"

// What code does beyond computing values, and how that is refused. Three analyses walk code, each in its own way. They
// ask here about what they meet, and say only which effects they tolerate.
namespace approxcc {

/// An effect of some code.
struct Finding {
  Effect effect = Effect::None;
  /// Of the variable or the function.
  std::string name;
  /// See ToolkitFunction::what.
  std::string_view what;
};

/// Of the node alone, without its children and its callee. `function` holds it.
Finding effectOf(const Stmt* node, const FunctionDecl* function);
std::vector<Finding> effectsOfDeclaring(const VarDecl* variable);
Finding effectOfAccess(QualType type, bool isWrite);
/// Of calling a function that has no entry in the toolkit's table, apart from what its body does.
Finding effectOfEntering(const FunctionDecl* callee);
/// Nothing for the user's functions.
std::optional<ToolkitFunction> toolkitEntryOf(const FunctionDecl* function);

/// Whether one `asm` statement's PTX only computes its outputs from its inputs.
bool isArithmetic(llvm::StringRef ptx);

struct EffectPolicy {
  /// It decides the words of a refusal, which end in what that analysis can suggest.
  enum class Analysis : std::uint8_t { Call, Kernel, Contraction } analysis;
  std::vector<Effect> tolerated;

  /// Why the first effect that is not tolerated is refused.
  [[nodiscard]] std::optional<std::string> objectionTo(llvm::ArrayRef<Finding> findings) const;
};

} // namespace approxcc
