#include "analysis/contraction/index_algebra.h"

namespace approxcc::contraction {
namespace {

std::optional<double> integerConstantOf(const KernelCode& kernel, const Code& leaf) {
  std::int64_t number = 0;
  if (leaf.kind == Kind::Literal) {
    llvm::StringRef digits = leaf.token;
    // A template's argument that is no plain `int`.
    if (digits.starts_with("static_cast")) digits = digits.rsplit('(').second.rtrim(')');
    return digits.rtrim("uUlL").getAsInteger(0, number) ? std::nullopt : std::optional<double>(number);
  }
  const std::vector<const NamedDecl*> found = leaf.kind == Kind::Name && !kernel.variable(leaf.token)
                                                  ? kernel.outerDeclarations(leaf.token)
                                                  : std::vector<const NamedDecl*>();
  if (found.size() != 1) return std::nullopt;
  if (const auto* enumerator = dyn_cast<EnumConstantDecl>(found.front()))
    return enumerator->getInitVal().getExtValue();
  const auto* variable = dyn_cast<VarDecl>(found.front());
  const APValue* value = variable && isCompileTimeConstant(variable) ? variable->evaluateValue() : nullptr;
  return value && value->isInt() ? std::optional<double>(value->getInt().getExtValue()) : std::nullopt;
}

Polynomial ofExpanded(const KernelCode& kernel, const Code& expression,
                      llvm::function_ref<Polynomial(const Code&)> symbolOf) {
  const Code index = withoutIndexCasts(expression);
  // A cast from a real number rounds it.
  if (index != withoutParentheses(expression) && !kernel.isInteger(index)) return symbolOf(expression);
  if (const std::optional<double> constant = integerConstantOf(kernel, index)) return *constant;
  if (!isSum(index) && !index.is(Kind::Binary, "*")) return symbolOf(index);
  const Polynomial left = ofExpanded(kernel, index.operand(0), symbolOf),
                   right = ofExpanded(kernel, index.operand(1), symbolOf);
  if (!left.isSmall() || !right.isSmall()) return symbolOf(index);
  return index.op() == "+" ? left + right : index.op() == "-" ? left - right : left * right;
}

} // namespace

Code safelyExpanded(const KernelCode& kernel, const Code& piece,
                    llvm::function_ref<bool(const VarDecl*)> expands) {
  return kernel.expanded(piece, [&](const VarDecl* local) {
    return (!expands || expands(local)) && !anyNode(kernel.firstValueOf(local), [&](const Stmt* node) {
             const VarDecl* used = variableNamedBy(node);
             return used && kernel.isChanged(used) && !kernel.isFixed(used->getNameAsString());
           });
  });
}

Polynomial polynomialOf(const KernelCode& kernel, const Code& index,
                        llvm::function_ref<Polynomial(const Code&)> symbolOf) {
  return ofExpanded(kernel, safelyExpanded(kernel, index), symbolOf);
}

Polynomial polynomialOf(const KernelCode& kernel, const Code& index) {
  return polynomialOf(kernel, index, [](const Code& part) { return Polynomial::symbol(spell(part)); });
}

} // namespace approxcc::contraction
