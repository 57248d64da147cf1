#include "analysis/routine/lowering.h"

namespace approxcc::routine {
namespace {

constexpr std::size_t kMostStatements = 8000;

Node branch(Node condition, Node whenTrue, Node whenFalse = block()) {
  return {.kind = Kind::If, .children = {std::move(condition), std::move(whenTrue), std::move(whenFalse)}};
}

std::int64_t unrollingOf(const AttributedStmt* statement, const ASTContext& context) {
  for (const Attr* attribute : statement->getAttrs())
    if (const auto* hint = dyn_cast<LoopHintAttr>(attribute)) {
      if (hint->getState() == LoopHintAttr::Disable) return 1;
      return hint->getValue() ? hint->getValue()->EvaluateKnownConstInt(context).getExtValue() : kUnrolled;
    }
  return 0;
}

/// Whether it has a Break that no loop of its own takes.
bool breaksOut(const Node& node) {
  return node.kind == Kind::Break || (node.kind != Kind::Loop && llvm::any_of(node.children, breaksOut));
}

/// Takes away the Break that ends a case. False if control may fall out of it.
bool closeCase(Node& node) {
  if (node.children.empty()) return false;
  Node& last = node.children.back();
  if (last.kind != Kind::Break) return isJump(last);
  node.children.pop_back();
  return true;
}

} // namespace

bool mayChange(const VarDecl* variable, const FunctionDecl* function) {
  if (variable->getType().isConstQualified()) return false;
  int others = 0;
  forEachNode(function->getBody(), [&](const Stmt* node) {
    const auto* read = dyn_cast<ImplicitCastExpr>(node);
    const bool isRead = read && read->getCastKind() == CK_LValueToRValue;
    const auto* name = dyn_cast<DeclRefExpr>(isRead ? read->getSubExpr()->IgnoreParens() : node);
    if (name && name->getDecl() == variable) others += isRead ? -1 : 1;
  });
  return others != 0;
}

bool isCopiedReference(QualType result) {
  return result->isReferenceType() && result->getPointeeType().isConstQualified() &&
         result->getPointeeType()->isArithmeticType();
}

void Lowering::emit(Node statement) {
  if (++emitted > kMostStatements) fail("it has more than {0} statements", kMostStatements);
  statements.push_back(std::move(statement));
}

Node Lowering::captured(llvm::function_ref<void()> lower) {
  std::vector<Node> outer = std::exchange(statements, {});
  lower();
  return block(std::exchange(statements, std::move(outer)));
}

void Lowering::lower(const Stmt* statement) {
  if (!statement || isa<NullStmt>(statement)) return;
  if (const auto* expression = dyn_cast<Expr>(statement)) return discard(expression);
  if (const auto* choice = dyn_cast<IfStmt>(statement)) return lowerIf(choice);
  if (const auto* choice = dyn_cast<SwitchStmt>(statement)) return lowerSwitch(choice);
  if (const auto* leaving = dyn_cast<ReturnStmt>(statement)) return lowerReturn(leaving);
  if (isa<BreakStmt, ContinueStmt>(statement))
    return emit({isa<BreakStmt>(statement) ? Kind::Break : Kind::Continue});
  const auto* attributed = dyn_cast<AttributedStmt>(statement);
  if (const std::optional<Loop> loop = asLoop(attributed ? attributed->getSubStmt() : statement))
    return lowerLoop(*loop, attributed ? unrollingOf(attributed, context) : 0);
  if (attributed) return lower(attributed->getSubStmt());
  if (!isa<CompoundStmt, DeclStmt>(statement))
    fail("it has {0}", isa<AsmStmt>(statement) ? "inline assembly" : "a goto");
  if (const auto* compound = dyn_cast<CompoundStmt>(statement))
    for (const Stmt* child : compound->body()) lower(child);
  for (const VarDecl* variable : variablesDeclaredBy(statement)) declare(variable);
}

void Lowering::lowerIf(const IfStmt* statement) {
  if (statement->isConsteval())
    return lower(statement->isNegatedConsteval() ? statement->getThen() : statement->getElse());
  lower(statement->getInit());
  lower(statement->getConditionVariableDeclStmt());
  Node condition = value(statement->getCond());
  if (condition.kind == Kind::Literal)
    return lower(condition.whole != 0 ? statement->getThen() : statement->getElse());
  Node whenTrue = captured([&] { lower(statement->getThen()); });
  emit(branch(std::move(condition), std::move(whenTrue), captured([&] { lower(statement->getElse()); })));
}

void Lowering::lowerSwitch(const SwitchStmt* statement) {
  lower(statement->getInit());
  lower(statement->getConditionVariableDeclStmt());
  const Node chosen = kept(value(statement->getCond()), "chosen");
  struct Case {
    std::optional<Node> condition;
    bool isDefault = false;
    Node body;
  };
  std::vector<Case> cases;
  for (const Stmt* child : cast<CompoundStmt>(statement->getBody())->body()) {
    if (isa<SwitchCase>(child) || cases.empty()) cases.emplace_back();
    Case& current = cases.back();
    for (; isa<SwitchCase>(child); child = cast<SwitchCase>(child)->getSubStmt()) {
      current.isDefault |= isa<DefaultStmt>(child);
      if (isa<DefaultStmt>(child)) continue;
      const Node test = operation("==", Type::Bool,
                                  {chosen, converted(value(cast<CaseStmt>(child)->getLHS()), chosen.type)});
      current.condition = current.condition ? operation("||", Type::Bool, {*current.condition, test}) : test;
    }
    llvm::append_range(current.body.children, captured([&] { lower(child); }).children);
  }
  std::erase_if(cases, [](const Case& each) { return !each.condition && !each.isDefault; });
  Node rest = block();
  for (Case& each : cases) {
    if ((!closeCase(each.body) && &each != &cases.back()) || breaksOut(each.body))
      fail("it has a switch whose cases do not each end with one jump");
    if (each.isDefault) rest = each.body;
  }
  for (const Case& each : llvm::reverse(cases))
    if (!each.isDefault) rest = block({branch(*each.condition, each.body, rest)});
  for (Node& each : rest.children) emit(std::move(each));
}

void Lowering::lowerLoop(const Loop& loop, std::int64_t unrolling) {
  Node setup = captured([&] {
    for (const Stmt* each : loop.setup) lower(each);
  });
  storage.turnCounters[loop.body];
  Node condition = constant(1, Type::Bool);
  Node test = captured([&] {
    lower(loop.conditionVariable);
    if (loop.condition) condition = value(loop.condition);
  });
  Node body = captured([&] {
    lower(loop.element);
    lower(loop.body);
  });
  Node step = captured([&] { lower(loop.increment); });
  if (loop.testsLast) {
    const Node again = storage.temporary("again", Type::Bool);
    setup.children.push_back(assignment(again, constant(1, Type::Bool)));
    step = std::move(test);
    step.children.push_back(assignment(again, std::exchange(condition, again)));
  } else if (!test.children.empty()) {
    test.children.push_back(
        branch(operation("!", Type::Bool, {std::exchange(condition, constant(1, Type::Bool))}),
               block({{Kind::Break}})));
    body.children.insert(body.children.begin(), test.children.begin(), test.children.end());
  }
  if (const std::optional<Node> counter = storage.turnCounters.extract(loop.body).mapped()) {
    emit(assignment(*counter, constant(0)));
    step.children.push_back(assignment(*counter, operation("+", Type::Int, {*counter, constant(1)})));
    // What it gathers then stays in registers.
    unrolling = kUnrolled;
  }
  emit({.kind = Kind::Loop,
        .children = {std::move(setup), std::move(condition), std::move(step), std::move(body)},
        .whole = unrolling});
}

void Lowering::lowerReturn(const ReturnStmt* statement) {
  const QualType type = frame().function->getReturnType();
  const Expr* given = statement->getRetValue();
  if (!frame().result) return emit({.kind = Kind::Return, .children = {value(given)}});
  if (type->isVoidType())
    lower(given);
  else if (isCopiedReference(type))
    store(*frame().result, type->getPointeeType(), load(given));
  else
    initialise(*frame().result, type, given);
  emit({Kind::Return});
}

void Lowering::declare(const VarDecl* variable) {
  if (variable->hasExternalStorage() || variable->isStaticLocal() || isCompileTimeConstant(variable)) return;
  const Address address = define(variable, variable->getInit(), frame().function);
  frame().variables[variable] = address;
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable))
    for (const BindingDecl* binding : decomposition->bindings()) {
      if (binding->getHoldingVar()) declare(binding->getHoldingVar());
      const Address part = locate(binding->getBinding());
      frame().variables[binding] = part;
    }
}

Address Lowering::define(const VarDecl* variable, const Expr* initialiser, const FunctionDecl* function) {
  const QualType type = variable->getType();
  if (type->isReferenceType()) return kept(locate(initialiser));
  Address address = storage.allocate(variable->getNameAsString(), type);
  if (!initialiser) return address;
  if (type->isPointerType() && mayChange(variable, function)) {
    Address start = locate(initialiser);
    if (start.object >= 0) {
      cursors.insert(address.object);
      storage.bind(address,
                   Address{start.object}.plus(storage.temporary(variable->getNameAsString(), Type::Int),
                                              layout.sizeOf(type->getPointeeType())));
    }
    movePointer(address, start);
  } else if (type->isArithmeticType() && !mayChange(variable, function)) {
    const Node first = value(initialiser);
    if (first.kind == Kind::Literal) literals[storage.at(address, type).name] = first;
    store(address, type, first);
  } else {
    initialise(address, type, initialiser);
  }
  return address;
}

} // namespace approxcc::routine
