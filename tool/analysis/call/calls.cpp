#include "analysis/call/executor.h"
#include "analysis/call/library_calls.h"

#include <clang/Basic/Builtins.h>

namespace approxcc {
namespace {

constexpr std::size_t kMaxCallDepth = 64;
/// What a math function in double costs beside the same in float.
constexpr double kDoubleFactor = 4;

/// Whether `::name(arguments)` calls the same function.
bool isCallableByName(const FunctionDecl* function) {
  const llvm::ArrayRef<QualType> types = parameterTypesOf(function);
  return function->getIdentifier() && takesNumbers(function) &&
         llvm::all_of(types, [](QualType type) { return type->isArithmeticType(); }) &&
         (function->getDeclContext()->getRedeclContext()->isTranslationUnit() || llvm::all_equal(types));
}

} // namespace

Scalar Executor::call(const CallExpr* expression, const Scalar& target) {
  trace.here = expression->getExprLoc();
  trace.check(effectOf(expression, frame().function));
  const FunctionDecl* callee = expression->getDirectCallee();
  if (std::optional<Scalar> value = callBuiltin(expression)) return *std::move(value);

  Arguments arguments(expression->getArgs(), expression->getNumArgs());
  Scalar self;
  if (const auto* method = dyn_cast<CXXMethodDecl>(callee);
      method && method->isImplicitObjectMemberFunction()) {
    const auto* memberCall = dyn_cast<CXXMemberCallExpr>(expression);
    const Expr* object = memberCall ? memberCall->getImplicitObjectArgument() : arguments.consume_front();

    if (method->isTrivial() && !arguments.empty()) {
      const Scalar source = evaluate(arguments.front());
      self = evaluate(object);
      trace.here = expression->getExprLoc();
      memory.copy(self, source, context.getCanonicalTagType(method->getParent()));
      return self;
    }
    self = evaluate(object);
    if (method->isTrivial()) return {};
  } else if (method && isa<CXXOperatorCallExpr>(expression) && method->isStatic()) {
    evaluate(arguments.consume_front());
  }
  trace.here = expression->getExprLoc();
  return invoke(expression, callee, self, arguments, target);
}

std::optional<Scalar> Executor::callBuiltin(const CallExpr* expression) {
  const FunctionDecl* callee = expression->getDirectCallee();
  const unsigned builtin = callee->getBuiltinID();
  if (llvm::is_contained<unsigned>({Builtin::BImove, Builtin::BIforward, Builtin::BImove_if_noexcept,
                                    Builtin::BIas_const, Builtin::BIaddressof, Builtin::BI__addressof,
                                    Builtin::BI__builtin_addressof, Builtin::BI__builtin_expect},
                                   builtin))
    return evaluate(expression->getArg(0));
  if (builtin == Builtin::BI__builtin_assume || builtin == Builtin::BI__builtin_unreachable) return Scalar();
  if (builtin != 0 && expression->getType()->isArithmeticType() && expression->isEvaluatable(context))
    return evaluateConstant(expression);
  if (!callee->getIdentifier() || !callee->getName().ends_with("memcpy") || !isLibrary(callee))
    return std::nullopt;

  const Scalar size = evaluate(expression->getArg(2));
  const Expr* to = expression->getArg(0)->IgnoreImpCasts();
  const Expr* from = expression->getArg(1)->IgnoreImpCasts();
  const auto objectType = [](const Expr* argument) {
    return argument->getType()->isArrayType() ? argument->getType() : argument->getType()->getPointeeType();
  };
  const Scalar source = evaluate(expression->getArg(1));
  Scalar destination = evaluate(expression->getArg(0));
  trace.here = expression->getExprLoc();
  if (!size.is(layout.sizeOf(objectType(to))) || !size.is(layout.sizeOf(objectType(from))) ||
      objectType(to)->isVoidType())
    trace.refuse("it copies part of an object with memcpy; assign the elements");
  memory.storeAll(destination, objectType(to), memory.loadAll(source, objectType(from)));
  return destination;
}

Scalar Executor::invoke(const Expr* expression, const FunctionDecl* callee, const Scalar& self,
                        Arguments arguments, const Scalar& target) {
  if (const std::optional<ToolkitFunction> function = classify(callee))
    return callToolkit(callee, *function, self, arguments, target);
  const SourceLocation site = trace.here;
  trace.check(effectOfEntering(callee));
  const FunctionDecl* definition = callee->getDefinition();
  if (definition->isVariadic())
    trace.refuse("it calls '{0}', which takes `...`; use a template", callee->getNameAsString());
  if (frames.size() > kMaxCallDepth) {
    const auto first =
        llvm::find_if(trace.calls, [&](const Trace::Call& outer) { return outer.callee == definition; });
    trace.calls.erase(first == trace.calls.end() ? first : first + 1, trace.calls.end());
    trace.check(Finding{Effect::Recursion, callee->getNameAsString()});
  }

  const QualType type = definition->getReturnType();
  const bool returnsObject = type->isRecordType();
  Frame entered{.function = definition, .self = self, .result = returnsObject ? target : memory.allocate()};
  const bool mapsIndex = type->isIntegerType() && isCallableByName(definition);
  std::vector<Scalar> values;
  // Arguments outlive the call, because the result may refer to one.
  for (const auto& [parameter, argument] : llvm::zip(definition->parameters(), arguments)) {
    const bool isReference = parameter->getType()->isReferenceType();
    const Scalar address = isReference ? evaluate(argument) : memory.allocate();
    if (!isReference) initialise(address, parameter->getType(), argument);
    if (mapsIndex) values.push_back(memory.load(address, parameter->getType()));
    entered.variables[parameter] = address;
  }
  trace.here = site;
  if (const auto* method = dyn_cast<CXXMethodDecl>(definition); method && method->getParent()->isLambda())
    bindCaptures(entered, method->getParent());

  const Route entry = state().route;
  Scalar returned = entered.result;
  trace.calls.push_back({site, definition});
  callees.insert(definition);
  frames.push_back(std::move(entered));
  visits.enter(expression);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) initialiseMembers(constructor);
  execute(definition->getBody());
  rejoin(frame().returns, entry, true);
  visits.leave();
  frames.pop_back();
  trace.calls.pop_back();
  trace.here = site;
  if (returnsObject || type->isVoidType()) return returned;
  const Scalar value = memory.load(returned, type);
  return mapsIndex ? namedAsCall(value, definition->getNameAsString(), values) : value;
}

void Executor::bindCaptures(Frame& callee, const CXXRecordDecl* closure) {
  llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
  FieldDecl* thisField = nullptr;
  closure->getCaptureFields(fields, thisField);
  const Scalar object = callee.self;
  const auto captured = [&](const FieldDecl* field, bool isIndirect) {
    const Scalar address = Memory::member(object, layout.offsetOf(field));
    return isIndirect ? memory.load(address, field->getType()) : address;
  };
  for (const auto& [variable, field] : fields)
    callee.variables[variable] = captured(field, field->getType()->isReferenceType());
  if (thisField) callee.self = captured(thisField, thisField->getType()->isPointerType());
}

std::optional<ToolkitFunction> Executor::classify(const FunctionDecl* callee) {
  const auto [entry, isNew] = toolkitFunctions.try_emplace(callee);
  if (isNew) entry->second = opaqueFunctionOf(callee);
  return entry->second;
}

Scalar Executor::callToolkit(const FunctionDecl* callee, const ToolkitFunction& function, const Scalar& self,
                             Arguments arguments, const Scalar& target) {
  trace.check(Finding{function.effect, callee->getNameAsString(), function.what});
  const QualType resultType = callee->getReturnType();
  if (function.effect == Effect::ThreadIndex) {
    const Scalar index = Scalar::pointer(memory.outside.threadIndex(threadIndexName(callee)));
    visits.note(nullptr, index.targets);
    return memory.load(index, resultType);
  }

  const SourceLocation site = trace.here;
  std::vector<Scalar> values;
  for (const Expr* argument : arguments) values.push_back(evaluate(argument));
  trace.here = site;
  const bool isDouble = !values.empty() && values.front().type.isReal && values.front().type.bits == 64;
  const double slots = function.cost * (isDouble ? kDoubleFactor : 1);
  if (resultType->isArithmeticType() && isCallableByName(callee)) {
    const NumberType type = layout.numberType(resultType);
    // Only what is charged each time may be credited each time that generated code repeats it.
    Scalar value = applyFunction(callee->getNameAsString(), values, type, type.isReal ? slots : 0);
    charge(slots, value);
    return value;
  }
  cost += slots;
  if (resultType->isScalarType() && callee->getNameAsString().starts_with("__ld"))
    return memory.load(values.front(), resultType);

  Sources sources;
  std::vector<std::pair<Scalar, QualType>> written;
  const auto pass = [&](const Scalar& object, QualType type, bool isRead, bool isWritten) {
    if (isRead) sources |= memory.loadAll(object, type);
    if (isWritten) written.emplace_back(object, type);
  };
  if (const auto* method = dyn_cast<CXXMethodDecl>(callee); method && method->isInstance()) {
    const bool replaces = isa<CXXConstructorDecl>(method) || method->getOverloadedOperator() == OO_Equal;
    pass(self, method->getFunctionObjectParameterType(), !replaces, !method->isConst());
  }
  for (const auto& [i, value] : llvm::enumerate(values)) {
    const QualType type =
        i < callee->getNumParams() ? callee->getParamDecl(i)->getType() : arguments[i]->getType();
    if (type->isPointerType() || type->isReferenceType()) {
      const bool isConst = type->getPointeeType().isConstQualified();
      pass(value, type->getPointeeType(), isConst || function.effect == Effect::None, !isConst);
    } else if (type->isRecordType()) {
      pass(value, type, true, false);
    } else {
      sources |= value.sources;
    }
  }
  for (const auto& [object, type] : written) memory.storeAll(object, type, sources);
  if (resultType->isVoidType()) return {};
  if (resultType->isReferenceType()) return written.empty() ? Scalar() : written.front().first;
  if (!resultType->isRecordType()) return Scalar::opaque(sources, layout.numberType(resultType));
  memory.storeAll(target, resultType, sources);
  return target;
}

} // namespace approxcc
