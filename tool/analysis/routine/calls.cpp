#include "analysis/call/library_calls.h"
#include "analysis/routine/lowering.h"

#include <clang/Basic/Builtins.h>

namespace approxcc::routine {
namespace {

constexpr std::size_t kMostFrames = 48;

/// `exp` for `expf` and `__builtin_exp`.
std::string plainName(const FunctionDecl* callee) {
  const std::string whole = callee->getNameAsString();
  llvm::StringRef name = whole;
  name.consume_front("__builtin_");
  return (name.ends_with('f') && toolkitFunction(name.drop_back()) ? name.drop_back() : name).str();
}

Node called(std::string name, Type type, std::vector<Node> arguments) {
  return {Kind::Call, type, std::move(name), std::move(arguments)};
}

/// The functions that a routine spells with others.
std::optional<Node> expanded(llvm::StringRef name, Type type, const std::vector<Node>& arguments) {
  const Node& x = arguments.front();
  const auto comparedToInfinity = [&](const char* how) {
    return converted(
        operation(how, Type::Bool, {called("fabs", x.type, {x}), realConstant(HUGE_VAL, x.type)}), type);
  };
  if (name == "isnan") return converted(operation("!=", Type::Bool, {x, x}), type);
  if (name == "isinf" || name == "isfinite") return comparedToInfinity(name == "isinf" ? "==" : "<");
  if (name == "__saturate")
    return called("fmin", type, {called("fmax", type, {x, constant(0, type)}), constant(1, type)});
  return std::nullopt;
}

} // namespace

const FunctionDecl* Lowering::calleeAt(const CallExpr* expression) {
  const FunctionDecl* callee = expression->getDirectCallee();
  if (!callee) callee = executor.visits.pointedCallee(frame().path, expression);
  if (!callee) fail("it calls through a pointer that leads to several functions");
  return callee;
}

void Lowering::callOnBytes(const CallExpr* expression, const BytesCall& bytes) {
  const std::optional<llvm::APSInt> size = expression->getArg(2)->getIntegerConstantExpr(context);
  const std::optional<llvm::APSInt> byte =
      bytes.from ? std::nullopt : expression->getArg(1)->getIntegerConstantExpr(context);
  const bool copies = bytes.from && context.hasSameUnqualifiedType(bytes.toType, bytes.fromType) &&
                      expression->getDirectCallee()->getName().ends_with("memcpy");
  if (!size || (!copies && (!byte || !byte->isZero())))
    fail("it calls '{0}'", expression->getDirectCallee()->getName());
  const Address from = copies ? kept(locate(bytes.from)) : Address();
  const Address to = kept(locate(bytes.to));
  for (std::int64_t offset = 0; offset < size->getExtValue(); offset += layout.sizeOf(bytes.toType))
    if (copies)
      copy(to.plus(offset), from.plus(offset), bytes.toType);
    else
      zero(to.plus(offset), bytes.toType);
}

Node Lowering::valueOfCall(const CallExpr* expression) {
  const FunctionDecl* callee = calleeAt(expression);
  if (opaqueFunctionOf(callee) || (callee->getBuiltinID() != 0 && !callee->hasBody()))
    return callToolkit(expression);
  if (std::optional<Node> result = callFunction(expression)) return *std::move(result);
  const Address result = call(expression);
  return expression->getType()->isVoidType() ? Node() : storage.at(result, expression->getType());
}

Node Lowering::callToolkit(const CallExpr* expression) {
  const FunctionDecl* callee = calleeAt(expression);
  std::string name = plainName(callee);
  if (name == "assume" || name == "unreachable") return {};
  if (name == "sincos" || name == "sincospi" || name == "__sincos") {
    const QualType real = expression->getArg(1)->getType()->getPointeeType();
    const Node angle = kept(value(expression->getArg(0)), "angle");
    for (const auto& [argument, dropped] : {std::pair(1, "cos"), {2, "sin"}})
      store(locate(expression->getArg(argument)), real,
            called(std::string(name).erase(name.find(dropped), 3), angle.type, {angle}));
    return {};
  }
  if (name == "__ldg") return storage.at(locate(expression->getArg(0)), expression->getType());
  if (name == "expect") return value(expression->getArg(0));
  const auto isNumber = [](const Expr* each) { return each->getType()->isArithmeticType(); };
  if (!isNumber(expression) || expression->getNumArgs() == 0 ||
      !llvm::all_of(expression->arguments(), isNumber)) {
    if (!name.starts_with("__fetch_builtin")) fail("it calls '{0}'", callee->getNameAsString());
    const std::string index = threadIndexName(callee);
    for (const auto& [number, slot] : llvm::enumerate(executor.memory.outside.slots))
      if (slot.term.code.text == index) return storage.atSlot(number);
    return {Kind::Unknown, Type::UInt};
  }

  const Type type = typeOf(expression->getType());
  std::vector<Node> arguments;
  for (const Expr* argument : expression->arguments()) arguments.push_back(value(argument));
  if (std::optional<Node> other = expanded(name, type, arguments)) return *std::move(other);
  for (Node& argument : arguments) argument = converted(argument, type);
  if (isReal(type) && (name == "min" || name == "max" || name == "abs")) name = "f" + name;
  return called(name, type, std::move(arguments));
}

std::optional<Node> Lowering::callFunction(const CallExpr* expression) {
  const FunctionDecl* callee = calleeAt(expression)->getDefinition();
  const OuterVisits::Path path = executor.visits.callee(frame().path, expression);
  const auto isNumber = [](QualType type) { return type->isArithmeticType(); };
  if (!callee || callee->isCXXInstanceMember() || !isNumber(callee->getReturnType()) ||
      callee->getNumParams() != expression->getNumArgs() ||
      !llvm::all_of(parameterTypesOf(callee), isNumber) || executor.visits.isParticular(path))
    return std::nullopt;

  const Type type = typeOf(callee->getReturnType());
  if (!functionNames.contains(callee)) {
    if (frames.size() > kMostFrames) fail("it is recursive");
    Node function{Kind::Function, type,
                  storage.uniqueName(callee->getIdentifier() ? callee->getName() : "function")};
    frames.push_back({.function = callee, .path = path});
    for (const ParmVarDecl* parameter : callee->parameters()) {
      frame().variables[parameter] = storage.allocate(parameter->getNameAsString(), parameter->getType());
      const std::string name = storage.at(frame().variables[parameter], parameter->getType()).name;
      function.children.push_back(storage.declarations.extract(name).mapped());
    }
    function.children.push_back(captured([&] { lower(callee->getBody()); }));
    frames.pop_back();
    functionNames[callee] = function.name;
    functions.push_back(std::move(function));
  }
  Node invocation{Kind::Invoke, type, functionNames[callee]};
  for (const Expr* argument : expression->arguments()) invocation.children.push_back(value(argument));
  return invocation;
}

Address Lowering::call(const CallExpr* expression, const std::optional<Address>& target) {
  if (const std::optional<BytesCall> bytes = asBytesCall(expression))
    return callOnBytes(expression, *bytes), Address();
  const FunctionDecl* callee = calleeAt(expression);
  if (opaqueFunctionOf(callee)) fail("it calls '{0}'", callee->getNameAsString());
  if (llvm::is_contained<unsigned>(
          {Builtin::BImove, Builtin::BIforward, Builtin::BIas_const, Builtin::BI__builtin_addressof},
          callee->getBuiltinID()))
    return locate(expression->getArg(0));
  Arguments arguments(expression->getArgs(), expression->getNumArgs());
  Address self;
  if (const auto* method = dyn_cast<CXXMethodDecl>(callee);
      method && method->isImplicitObjectMemberFunction()) {
    const auto* memberCall = dyn_cast<CXXMemberCallExpr>(expression);
    const Expr* object = memberCall ? memberCall->getImplicitObjectArgument() : arguments.consume_front();
    const std::optional<Address> source = method->isTrivial() && !arguments.empty()
                                              ? std::optional(kept(locate(arguments.front())))
                                              : std::nullopt;
    self = kept(locate(object));
    if (source) copy(self, *source, context.getCanonicalTagType(method->getParent()));
    if (method->isTrivial()) return self;
  } else if (method && isa<CXXOperatorCallExpr>(expression) && method->isStatic()) {
    arguments.consume_front();
  }

  const QualType type = callee->getReturnType();
  const bool isCopied = isCopiedReference(type);
  Address result =
      target ? *target
             : storage.allocate(callee->getIdentifier() ? callee->getName().str() + "_result" : "result",
                                isCopied ? type->getPointeeType() : type);
  invoke(expression, callee, self, arguments, result);
  return Layout::isAddress(type) && !isCopied ? storage.targetOf(result) : result;
}

void Lowering::invoke(const Expr* expression, const FunctionDecl* callee, const Address& self,
                      Arguments arguments, const Address& result) {
  const FunctionDecl* definition = callee->getDefinition();
  if (!definition) fail("it calls '{0}'", callee->getNameAsString());
  if (frames.size() > kMostFrames) fail("it is recursive");
  Frame entered{.function = definition,
                .path = executor.visits.callee(frame().path, expression),
                .self = self,
                .result = result};
  for (const auto& [parameter, argument] : llvm::zip(definition->parameters(), arguments))
    entered.variables[parameter] = define(parameter, argument, definition);

  if (const auto* method = dyn_cast<CXXMethodDecl>(definition); method && method->getParent()->isLambda()) {
    llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
    FieldDecl* thisField = nullptr;
    method->getParent()->getCaptureFields(fields, thisField);
    const auto captured = [&](const FieldDecl* field, bool isIndirect) {
      const Address address = self.plus(layout.offsetOf(field));
      return isIndirect ? storage.targetOf(address) : address;
    };
    for (const auto& [variable, field] : fields)
      entered.variables[variable] = captured(field, field->getType()->isReferenceType());
    if (thisField) entered.self = captured(thisField, thisField->getType()->isPointerType());
  }

  frames.push_back(std::move(entered));
  Node body = captured([&] {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) initialiseMembers(constructor);
    lower(definition->getBody());
  });
  frames.pop_back();
  body.kind = Kind::Scope;
  emit(std::move(body));
}

} // namespace approxcc::routine
