#include "analysis/kernel/influence_walk.h"

#include "analysis/effects/effects.h"

namespace approxcc {
namespace {

constexpr std::size_t kDeepestCall = 64;

/// Their result is their first argument.
constexpr std::array kPassingOn = {"move",        "forward", "as_const",       "addressof",
                                   "__addressof", "launder", "assume_aligned", "expect"};

struct NamedOperation {
  BinaryOperatorKind kind;
  /// The starts of the toolkit's names for it.
  std::array<llvm::StringLiteral, 3> names;
};

constexpr std::array<NamedOperation, 4> kNamedOperations = {{{BO_Add, {"__fadd_", "__dadd_", "__hadd"}},
                                                             {BO_Sub, {"__fsub_", "__dsub_", "__hsub"}},
                                                             {BO_Mul, {"__fmul_", "__dmul_", "__hmul"}},
                                                             {BO_Div, {"__fdiv", "__ddiv_", "__hdiv"}}}};

bool isNumber(QualType type) { return type->isArithmeticType() || realTypeOf(type); }

/// Such a function of a library has nothing in its body to follow.
bool takesOnlyNumbers(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return (!method || method->isStatic()) && isNumber(function->getReturnType()) &&
         llvm::all_of(function->parameters(),
                      [](const ParmVarDecl* one) { return isNumber(one->getType()); });
}

/// A member call's object comes first.
std::vector<const Expr*> operandsOf(const CallExpr* expression) {
  std::vector<const Expr*> operands(expression->arg_begin(), expression->arg_end());
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(expression); call && call->getImplicitObjectArgument())
    operands.insert(operands.begin(), call->getImplicitObjectArgument());
  return operands;
}

} // namespace

Influence InfluenceWalk::call(const CallExpr* expression) {
  const FunctionDecl* callee = expression->getDirectCallee();
  if (!callee) callee = read(expression->getCallee()).function;
  const std::vector<const Expr*> operands = operandsOf(expression);
  if (!callee) return opaqueCall(expression, nullptr, operands);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method && method->isTrivial() && operands.size() == 2) {
    Influence value = read(operands[1]);
    Influence address = evaluate(operands[0]);
    assign(address, std::move(value), expression);
    return address;
  }
  if (isLibrary(callee))
    if (std::optional<Influence> result = libraryCall(expression, callee)) return *std::move(result);
  const FunctionDecl* definition = callee->getDefinition();
  if (!shouldEnter(definition)) return opaqueCall(expression, callee, operands);

  std::vector<Influence> arguments;
  arguments.reserve(operands.size());
  for (const Expr* operand : operands) arguments.push_back(evaluate(operand));
  Influence self;
  if (method && !arguments.empty() && !method->isExplicitObjectMemberFunction() &&
      isa<CXXMemberCallExpr, CXXOperatorCallExpr>(expression)) {
    self = std::move(arguments.front());
    arguments.erase(arguments.begin());
  }
  return enter(expression, definition, std::move(self), arguments);
}

Influence InfluenceWalk::construct(const CXXConstructExpr* expression) {
  const CXXConstructorDecl* constructor = expression->getConstructor();
  const llvm::ArrayRef<const Expr*> operands(expression->getArgs(), expression->getNumArgs());
  if (constructor->isTrivial() || realTypeOf(expression->getType()))
    return operands.empty() ? Influence() : read(operands.front());
  const FunctionDecl* definition = constructor->getDefinition();
  if (expression->getType()->isArrayType() || !shouldEnter(definition))
    return opaqueCall(expression, constructor, operands);
  std::vector<Influence> arguments;
  for (const Expr* operand : operands) arguments.push_back(evaluate(operand));
  const Influence self = temporary({});
  enter(expression, definition, self, arguments);
  return load(self, nullptr);
}

/// Its body names the variables around it, so a capture by value is taken for one by reference.
Influence InfluenceWalk::makeLambda(const LambdaExpr* expression) {
  capturedSelves[expression->getLambdaClass()] = frames.back().self;
  for (const LambdaCapture& capture : expression->captures())
    if (expression->isInitCapture(&capture))
      if (const auto* variable = dyn_cast<VarDecl>(capture.getCapturedVar())) declare(variable);
  return {};
}

/// Nothing if it is a call like any other.
std::optional<Influence> InfluenceWalk::libraryCall(const CallExpr* expression, const FunctionDecl* callee) {
  const std::vector<const Expr*> operands = operandsOf(expression);
  if (operands.empty()) return std::nullopt;
  if (realTypeOf(operands.front()->getType()) && !callee->getIdentifier()) {
    if (isa<CXXConversionDecl>(callee)) return read(operands.front());
    const auto* written = dyn_cast<CXXOperatorCallExpr>(expression);
    if (!written || !written->isInfixBinaryOp()) return std::nullopt;
    const BinaryOperatorKind kind = BinaryOperator::getOverloadedOpcode(written->getOperator());
    Influence right = read(operands[1]);
    if (!written->isAssignmentOp()) return operate(kind, read(operands[0]), std::move(right), expression);
    Influence address = evaluate(operands[0]);
    if (kind == BO_Assign)
      assign(address, std::move(right), expression);
    else
      update(BinaryOperator::getOpForCompoundAssignment(kind), address, right, expression);
    return address;
  }
  if (!callee->getIdentifier() || isa<CXXMethodDecl>(callee)) return std::nullopt;
  llvm::StringRef name = callee->getName();
  name.consume_front("__builtin_");
  if (llvm::is_contained(kPassingOn, name) && operands.size() < 3) return evaluate(operands.front());
  if (name == "__ldg") return load(read(operands.front()), expression);
  if (name.starts_with("__shfl") && operands.size() > 1)
    return otherInstanceOf(read(operands[name.ends_with("_sync") ? 1 : 0]), hashOf(expression, steps));
  return libraryArithmetic(expression, name);
}

std::optional<Influence> InfluenceWalk::libraryArithmetic(const CallExpr* expression, llvm::StringRef name) {
  const auto isNamed = [&](llvm::StringRef start) { return name.starts_with(start); };
  const auto apply = [&](BinaryOperatorKind kind) {
    Influence left = read(expression->getArg(0));
    return operate(kind, std::move(left), read(expression->getArg(1)), expression);
  };
  if (expression->getNumArgs() == 3 &&
      (name == "fma" || name == "fmaf" || isNamed("__fma") || isNamed("__hfma"))) {
    Influence product = apply(BO_Mul);
    return operate(BO_Add, std::move(product), read(expression->getArg(2)), expression);
  }
  for (const NamedOperation& operation : kNamedOperations)
    if (expression->getNumArgs() == 2 && llvm::any_of(operation.names, isNamed)) return apply(operation.kind);
  return std::nullopt;
}

/// All that it is given goes into its result, and into what it may write.
Influence InfluenceWalk::opaqueCall(const Expr* expression, const FunctionDecl* callee,
                                    llvm::ArrayRef<const Expr*> operands) {
  std::vector<Influence> values;
  std::vector<std::pair<Influence, const Expr*>> writable;
  for (const Expr* operand : operands) {
    const QualType type = operand->getType();
    const bool isAddress = operand->isGLValue() || type->isPointerType();
    const Influence value = evaluate(operand);
    values.push_back(isAddress ? load(value, operand) : value);
    if (isAddress && !(operand->isGLValue() ? type : type->getPointeeType()).isConstQualified() &&
        !operand->isXValue())
      writable.emplace_back(value, operand);
  }
  const std::optional<ToolkitFunction> entry = callee ? toolkitEntryOf(callee) : std::nullopt;
  const Effect effect = entry ? entry->effect : Effect::None;
  Influence result = mixed(hashOf(callee ? callee->getNameAsString() : ""), std::move(values));
  if (effect == Effect::Atomic || effect == Effect::RandomState || effect == Effect::Other) {
    // A ticket, a draw or the time is new at each call.
    result = Influence::unknown(hashOf(expression, steps));
    result.setWays(changingIn(kFirstOutsideObject));
  } else if (!entry || effect == Effect::WritesArgument) {
    for (const auto& [index, target] : llvm::enumerate(writable))
      assign(target.first, mixed(index, {result}), target.second);
  }
  return expression->isGLValue() ? temporary(std::move(result)) : result;
}

bool InfluenceWalk::shouldEnter(const FunctionDecl* definition) {
  if (!definition || !definition->getBody() || definition->isInvalidDecl() ||
      llvm::any_of(frames, [&](const Frame& frame) { return frame.function == definition; }))
    return false;
  const bool isPossible = steps <= kMostSteps && frames.size() < kDeepestCall;
  if (leadToRegions.contains(definition)) {
    trace.isCutShort |= !isPossible;
    return isPossible;
  }
  if (isLibrary(definition) && (toolkitEntryOf(definition) || takesOnlyNumbers(definition))) return false;
  return isPossible && steps <= kThoroughSteps;
}

Influence InfluenceWalk::enter(const Expr* expression, const FunctionDecl* definition, Influence self,
                               const std::vector<Influence>& arguments) {
  if (isLambdaCallOperator(definition))
    if (const auto known = capturedSelves.find(cast<CXXMethodDecl>(definition)->getParent());
        known != capturedSelves.end())
      self = known->second;
  const Hash firstObject = nextObject;
  Frame& frame = frames.emplace_back(Frame{.function = definition,
                                           .call = expression,
                                           .self = std::move(self),
                                           .firstGuard = guards.size(),
                                           .firstBlock = blocks.size()});
  for (const auto& [parameter, argument] : llvm::zip(definition->parameters(), arguments))
    bind(parameter, argument);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) initialiseMembers(constructor);
  statement(definition->getBody());
  merge(state, frame.returned);
  Influence result = std::move(frame.result);
  frames.pop_back();

  // A reference or a lambda may still lead to the call's objects.
  const QualType type = definition->getReturnType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (state && !type->isReferenceType() && !(record && record->isLambda())) state->release(firstObject);
  return result;
}

void InfluenceWalk::initialiseMembers(const CXXConstructorDecl* constructor) {
  const Influence self = frames.back().self;
  for (const CXXCtorInitializer* initialiser : constructor->inits()) {
    const Expr* code = initialiser->getInit();
    if (const FieldDecl* field = initialiser->getMember())
      store(addressOfPart(self, keyOf(field)), initialValue(field->getType(), code), code);
    else
      for (const auto& [key, part] : read(code).parts) store(addressOfPart(self, key), part, code);
  }
}

} // namespace approxcc
