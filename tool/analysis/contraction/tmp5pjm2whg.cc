#include "analysis/contraction/outline.h"

namespace approxcc::contraction {
namespace {

struct PathFollower {
  const KernelCode& kernel;
  const Reduction& reduction;
  Outline& outline;
  const Stmt* goal = reduction.accumulations.front().statement;
  Flow& flow = outline.flow;
  std::vector<CountedLoop> loops;
  /// One for each loop.
  std::vector<Index> digits;
  std::size_t entered = 0;

  std::vector<CountedLoop> run() {
    forEachNode(reduction.nest, [&](const Stmt* node) {
      if (isLoop(node) && contains(node, goal)) loops.push_back(countedLoop(kernel, node));
    });
    follow(kernel.body());
    return loops;
  }

  [[nodiscard]] bool isInLoop() const { return entered > 0; }

  void follow(const Stmt* statement) {
    statement = bare(statement);
    if (statement == goal) return;
    if (isa<CompoundStmt>(statement)) return followBlock(statement);
    if (isLoop(statement)) return followLoop();
    const IfStmt* branch = asPlainIf(statement);
    if (!branch || contains(branch->getCond(), goal))
      kernel.refuse(statement, "its sum lies in a statement that is neither a block nor a plain `if`");
    if (isInLoop() && branch->getElse())
      kernel.refuse(branch, "a test in its loop has an `else`; choose the operand with `?:`");
    const bool isInElse = contains(branch->getElse(), goal);
    addTests(branch, isInElse);
    follow(isInElse ? branch->getElse() : branch->getThen());
  }

  void followBlock(const Stmt* block) {
    const bool wasInLoop = isInLoop();
    bool isPast = false;
    for (const Stmt* child : childrenOf(block))
      if (!isPast) {
        isPast = contains(child, goal);
        isPast ? follow(child) : add(child);
      } else if (wasInLoop && !isa<NullStmt>(child)) {
        kernel.refuse(child, "its loop does more than add up products; {0}", kStateIt);
      }
  }

  void followLoop() {
    if (!isInLoop()) startTerms();
    const CountedLoop& loop = loops[entered];
    const std::string name = loop.variable->getNameAsString();
    Code value = digits[entered++].digit;
    if (!outline.termCount.empty() && loop.step != 1) value = code(text("{0} *", loop.step)) + value;
    if (!outline.termCount.empty() && loop.begin != code("0"))
      value = parenthesised(loop.begin) + code("+") + value;
    flow.add(declaring(kernel.nameOf(loop.variable->getType().withConst()), name, value));
    flow.markIndex(name);
    if (outline.termCount.empty())
      for (const Code& test : {binary(named(name), ">=", parenthesised(loop.begin)),
                               binary(named(name), "<", parenthesised(loop.end))}) {
        outline.loopBounds.insert(flow.steps.size());
        flow.addTests(test, false, kernel.locationOf(loop.statement));
      }
    follow(loop.statement->getBody());
  }

  /// Nested loops become one, whose term has a digit for each.
  void startTerms() {
    const bool isPlain = loops.size() == 1 && loops.front().step == 1;
    for (const CountedLoop& loop : loops) {
      if (!outline.terms.insert(loop.variable->getNameAsString()).second)
        kernel.refuse(loop.statement, "two of its loops have variables of one name");
      const Code count = code("::approxcc::matrix::count (") +
                         joined({loop.begin, loop.end, literal(std::to_string(loop.step))}, ",") + code(")");
      const std::string name = text("approxcc_count{0}", digits.size());
      if (!digits.empty()) checkInnerBounds(loop);
      if (!isPlain) flow.add(declaring("const long long", name, count));
      digits.push_back({.names = {loop.variable->getNameAsString()}, .extent = named(name)});
    }
    std::vector<Code> factors;
    for (const Expr* factor : reduction.accumulations.front().factors)
      factors.push_back(kernel.expanded(kernel.codeOf(factor)));
    numberDigits(digits, "term", joined(factors, "*"));
    if (!isPlain) outline.termCount = extentOf(digits);
    outline.loopStart = flow.steps.size();
  }

  void checkInnerBounds(const CountedLoop& loop) const {
    const auto varies = [&](const Stmt* node) {
      const VarDecl* used = variableNamedBy(node);
      return used && used != loop.variable &&
             (declares(reduction.nest, used) || outline.terms.contains(used->getNameAsString()));
    };
    if (anyNode(loop.statement->getInit(), varies) || anyNode(loop.statement->getCond(), varies) ||
        readsMemory(loop.begin) || readsMemory(loop.end))
      kernel.refuse(
          loop.statement,
          "the bounds of an inner loop are loaded or computed in the outer one; compute them before it");
  }

  void addTests(const IfStmt* branch, bool isNegated) {
    if (!writesOf(branch->getCond()).empty())
      kernel.refuse(branch, "a condition on the way to its sum assigns");
    flow.addTests(kernel.codeOf(branch->getCond()), isNegated, kernel.locationOf(branch));
  }

  /// A statement that comes before the way goes on.
  void add(const Stmt* statement) {
    statement = bare(statement);
    if (const auto* declaration = dyn_cast<DeclStmt>(statement)) {
      if (!writesOf(statement).stores.empty())
        kernel.refuse(statement, "a declaration on the way to its sum stores");
      for (Step& step : kernel.stepsOf(declaration)) flow.add(std::move(step));
    } else if (mayLeave(statement)) {
      addExit(statement);
    } else {
      addAssignment(statement);
    }
  }

  void addExit(const Stmt* statement) {
    const IfStmt* branch = asPlainIf(statement);
    const Stmt* jump = branch ? lastIn(branch->getThen()) : nullptr;
    const bool isAlone = jump && !anyNode(branch->getThen(), [&](const Stmt* node) {
                           return node != jump && !isa<CompoundStmt>(node);
                         });
    if (isInLoop() ? !isAlone || !(isa<ContinueStmt>(jump) || endsTerms(branch, jump))
                   : !isa_and_nonnull<ReturnStmt>(jump))
      kernel.refuse(statement, isInLoop() ? "it leaves its loop early; compute the end of the loop before it"
                                          : "it may return here in a way that is not `if (...) return;`");
    addTests(branch, true);
    if (branch->getElse()) add(branch->getElse());
  }

  /// `if (k > i) break;` skips just the terms that `continue` would.
  [[nodiscard]] bool endsTerms(const IfStmt* branch, const Stmt* jump) const {
    const std::string term = loops[entered - 1].variable->getNameAsString();
    const std::optional<Bound> bound = asBound({kernel.codeOf(branch->getCond()), true}, term);
    return isa<BreakStmt>(jump) && !loops[entered - 1].isReversed && bound && bound->isUpper &&
           !flow.factsOf(bound->value).indices.contains(term);
  }

  void addAssignment(const Stmt* statement) {
    const Writes writes = writesOf(statement);
    if (!writes.stores.empty() && isInLoop()) kernel.refuse(writes.stores.front(), "it stores in its loop");
    if (!writes.stores.empty() && !writes.variables.empty())
      kernel.refuse(statement,
                    "one statement before its loop both stores and changes a variable; part the two");
    Step step{.code = kernel.statementOf(statement), .location = kernel.locationOf(statement)};
    for (const VarDecl* variable : writes.variables) {
      if (isInLoop() && !declares(loops[entered - 1].statement->getBody(), variable))
        kernel.refuse(statement,
                      "its loop carries '{0}' from one term to the next; compute that from the loop's "
                      "variable, or {1}",
                      variable->getNameAsString(), kStateIt);
      step.defines.insert(variable->getNameAsString());
    }
    flow.add(std::move(step));
  }
};

} // namespace

std::vector<CountedLoop> followPath(const KernelCode& kernel, const Reduction& reduction, Outline& outline) {
  return PathFollower{kernel, reduction, outline}.run();
}

} // namespace approxcc::contraction

#include "analysis/contraction/reader.h"

#include "analysis/contraction/accesses.h"
#include "analysis/effects/toolkit_functions.h"
#include "support/error.h"

#include <clang/Frontend/ASTUnit.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Tooling/Tooling.h>

namespace approxcc::contraction {
namespace {

bool isIdentifier(const std::string& word) {
  static const IdentifierTable keywords = [] {
    LangOptions language;
    language.CPlusPlus = language.CPlusPlus11 = language.Bool = language.CXXOperatorNames = true;
    return IdentifierTable(language);
  }();
  const auto known = keywords.find(word);
  return (isAsciiIdentifierStart(word.front()) || !llvm::isASCII(word.front())) &&
         (known == keywords.end() || known->second->getTokenID() == tok::identifier);
}

Kind kindOf(const Stmt* node) {
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(node)) {
    if (call->getOperator() == OO_Call) return Kind::Call;
    if (call->getOperator() == OO_Subscript) return Kind::Subscript;
    return call->isInfixBinaryOp() ? Kind::Binary : call->getNumArgs() == 1 ? Kind::Prefix : Kind::Other;
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(node))
    return unary->isPostfix() ? Kind::Postfix : Kind::Prefix;
  if (const auto* cast = dyn_cast<CXXFunctionalCastExpr>(node))
    return cast->isListInitialization() ? Kind::Other : Kind::Cast;
  if (const auto* cast = dyn_cast<CXXUnresolvedConstructExpr>(node))
    return cast->getNumArgs() == 1 ? Kind::Cast : Kind::Other;
  if (isa<ExplicitCastExpr>(node)) return Kind::Cast;
  if (isa<ParenExpr>(node)) return Kind::Parentheses;
  if (isa<BinaryOperator>(node)) return Kind::Binary;
  if (isa<ConditionalOperator>(node)) return Kind::Choice;
  if (isa<ArraySubscriptExpr>(node)) return Kind::Subscript;
  if (isa<MemberExpr, CXXDependentScopeMemberExpr>(node)) return Kind::Member;
  return isa<CallExpr>(node) ? Kind::Call : Kind::Other;
}

std::vector<const Stmt*> writtenChildrenOf(const Stmt* node) {
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(node)) return {call->arg_begin(), call->arg_end()};
  if (const auto* cast = dyn_cast<ExplicitCastExpr>(node)) return {cast->getSubExprAsWritten()};
  // Clang's `threadIdx.x` is a property, and parentheses around it are inside that node.
  if (const auto* property = dyn_cast<PseudoObjectExpr>(node)) return {property->getSyntacticForm()};
  return isa<MSPropertyRefExpr>(node) ? std::vector<const Stmt*>() : childrenOf(node);
}

/// Sets what the node's kind alone does not say.
void addMeaning(Code& made, const Stmt* node) {
  if (made.kind == Kind::Cast && !isa<CXXReinterpretCastExpr>(node))
    made.type = classOf(cast<Expr>(node)->getType());
  // A constructor is a call of which nothing is known.
  const auto* construction = dyn_cast<CXXConstructExpr>(node);
  made.loads = made.is(Kind::Prefix, "*") || (construction && !construction->isListInitialization()) ||
               llvm::any_of(variablesDeclaredBy(node), [](const VarDecl* one) {
                 return one->isDirectInit() && !isa<InitListExpr>(one->getInit());
               });
  if (made.kind != Kind::Call) return;
  const std::string callee = made.operand(0).tokens().back();
  if (callee.ends_with('>')) made.kind = Kind::TemplateCall;
  // The toolkit's table knows a function by its plain name. A template's instantiation is looked into.
  made.loads = made.kind == Kind::TemplateCall ? isAccess(node)
                                               : callee.starts_with("__ld") || !toolkitFunction(callee);
}

/// After the template arguments that open at `first`, as in `f<T, 2>(x)` and `kWidth<T>`, or `first` for a comparison.
std::size_t endOfTemplateArguments(const std::vector<Code>& leaves, std::size_t first) {
  int depth = 0;
  for (std::size_t i = first; i < leaves.size(); ++i) {
    const std::string& word = leaves[i].token;
    depth += word == "<" ? 1 : word == ">" ? -1 : word == ">>" ? -2 : 0;
    const bool isUsed = i + 1 < leaves.size() && llvm::is_contained({"(", "::"}, leaves[i + 1].token);
    if (depth <= 0) return i > first && depth == 0 && (isUsed || i == first + 2) ? i + 1 : first;
    if (llvm::is_contained({"&&", "||", "&", "|", "^", "==", "!=", "?", ")", "]"}, word)) break;
  }
  return first;
}

/// Takes the leaf at `next`, or the whole name that starts there with its scopes and template arguments.
Code takeUnit(const std::vector<Code>& leaves, std::size_t& next) {
  const std::size_t first = next;
  const auto isAt = [&](std::string_view word) { return next < leaves.size() && leaves[next].token == word; };
  if (isAt("typename") || isAt("template")) ++next;
  if (isAt("::")) ++next;
  while (next < leaves.size()) {
    const std::string& word = leaves[next++].token;
    // A template's argument may be a whole type, such as `::__half`.
    if (!isIdentifier(word) && !word.starts_with("::")) break;
    next = endOfTemplateArguments(leaves, next);
    if (!isAt("::")) break;
    ++next;
  }
  return next == first + 1 ? leaves[first]
                           : Code{Kind::Other, {leaves.begin() + first, leaves.begin() + next}};
}

/// For the names that no lookup by scopes finds, such as `Of<int>::type` and `::size_t`.
bool mayBeType(const Code& unit) {
  return unit.kind == Kind::Other &&
         (unit.parts.front().kind != Kind::Name || llvm::is_contained(unit.tokens(), "<"));
}

/// Each unit has a line of its own in a template, where `x` stands for any value and `T` for any type. With nothing
/// known of them, Clang checks the grammar alone.
std::string standInSource(const std::vector<Code>& units, bool guessesTypes) {
  std::string source = "template <class T> T f(T x) { return\n";
  for (const auto& [i, unit] : llvm::enumerate(units)) {
    if (i > 0 && llvm::is_contained({".", "->"}, units[i - 1].token))
      source += "member";
    else if (unit.kind == Kind::Type && token(unit.token).kind != Kind::Type)
      source += unit.type == TypeClass::Index ? "int" : unit.type == TypeClass::Real ? "float" : "T";
    else if (guessesTypes && mayBeType(unit))
      source += "T";
    else
      source += unit.kind == Kind::Syntax || unit.kind == Kind::Type ? unit.token : "x";
    source += "\n";
  }
  return source + "; }";
}

} // namespace

Code readCode(const Stmt* node, const TokenSource& source) {
  const TokenRange whole = source.rangeOf(node);
  std::map<TokenRange, const Stmt*> children;
  for (const Stmt* child : writtenChildrenOf(node))
    if (const TokenRange range = source.rangeOf(child); range.begin < range.end) children[range] = child;
  // What the compiler adds has no tokens of its own.
  if (children.contains(whole)) return readCode(children[whole], source);
  if (children.empty()) {
    Code plain{Kind::Other, source.leavesIn(whole)};
    if (plain.parts.size() != 1) return plain;
    // `true` and `nullptr` are operands too.
    return plain.parts[0].kind == Kind::Syntax ? literal(plain.parts[0].token) : plain.parts[0];
  }

  Code made{kindOf(node)};
  std::size_t next = whole.begin;
  const auto addSyntaxUpTo = [&](std::size_t end) {
    if (std::vector<Code> leaves = source.leavesIn({next, end}); !leaves.empty())
      made.parts.push_back({Kind::Syntax, std::move(leaves)});
  };
  for (const auto& [range, child] : children) {
    if (range.begin < next || range.end > whole.end) {
      made.kind = Kind::Other;
      continue;
    }
    addSyntaxUpTo(range.begin);
    made.parts.push_back(readCode(child, source));
    next = range.end;
  }
  addSyntaxUpTo(whole.end);
  addMeaning(made, node);
  return made;
}

std::vector<Code> leavesOf(const std::vector<std::string>& tokens) {
  std::vector<Code> leaves;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    std::string word = tokens[i];
    const bool isFree =
        isIdentifier(word) && (i == 0 || !llvm::is_contained({".", "->", "::"}, tokens[i - 1]));
    if (llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, word) && i + 2 < tokens.size() &&
        tokens[i + 1] == ".")
      word += "." + tokens[i += 2];
    const bool isNumber =
        llvm::isDigit(word.front()) || (word.size() > 1 && word[0] == '.' && llvm::isDigit(word[1]));
    leaves.push_back(isFree ? named(word) : isNumber ? literal(word) : token(word));
  }
  return leaves;
}

TypeClass classOf(QualType type) {
  const auto* builtin = type->getAs<BuiltinType>();
  if (!builtin) return TypeClass::Other;
  using enum BuiltinType::Kind;
  if (builtin->getKind() == Float || builtin->getKind() == Double) return TypeClass::Real;
  return llvm::is_contained({Int, UInt, Long, ULong, LongLong, ULongLong}, builtin->getKind())
             ? TypeClass::Index
             : TypeClass::Other;
}

Code parseExpression(const std::vector<Code>& leaves,
                     llvm::function_ref<std::optional<TypeClass>(const Code&)> typeNamed) {
  std::vector<Code> units;
  for (std::size_t next = 0; next < leaves.size();) {
    const Code unit = takeUnit(leaves, next);
    const std::optional<TypeClass> type = typeNamed(unit);
    units.push_back(type ? Code{Kind::Type, {unit}, spell(unit), *type} : unit);
  }
  TextDiagnosticBuffer errors;
  // A name that may be a type is a value if that makes sense.
  for (const bool guessesTypes : {false, true}) {
    const unsigned errorsBefore = errors.getNumErrors();
    const std::unique_ptr<ASTUnit> parsed = tooling::buildASTFromCodeWithArgs(
        standInSource(units, guessesTypes), {"-std=c++17", "-nostdinc", "-w"}, "clause.cpp", "approxcc",
        std::make_shared<PCHContainerOperations>(), tooling::getClangStripDependencyFileAdjuster(), {},
        &errors);
    if (!parsed || errors.getNumErrors() != errorsBefore) continue;
    const auto rangeOf = [&](const Stmt* node) {
      const SourceManager& sources = parsed->getSourceManager();
      return TokenRange{sources.getSpellingLineNumber(node->getBeginLoc()) - 2,
                        sources.getSpellingLineNumber(node->getEndLoc()) - 1};
    };
    const auto leavesIn = [&](TokenRange range) {
      return std::vector(units.begin() + range.begin, units.begin() + range.end);
    };
    const Stmt* body = cast<FunctionTemplateDecl>(*parsed->top_level_begin())->getTemplatedDecl()->getBody();
    const Expr* value = cast<ReturnStmt>(cast<CompoundStmt>(body)->body_front())->getRetValue();
    if (value && rangeOf(value) == TokenRange{0, units.size()}) return readCode(value, {rangeOf, leavesIn});
  }
  throw Error(errors.err_begin() == errors.err_end() ? "expected one expression"
                                                     : errors.err_begin()->second);
}

} // namespace approxcc::contraction

#include "analysis/contraction/reduction.h"

namespace approxcc::contraction {
namespace {

const BinaryOperator* asBinary(const Expr* expression, BinaryOperatorKind kind) {
  const auto* binary = dyn_cast<BinaryOperator>(expression->IgnoreParenImpCasts());
  return binary && binary->getOpcode() == kind ? binary : nullptr;
}

class Accumulations {
public:
  Accumulations(const KernelCode& kernel, const Stmt* loop) : kernel(kernel), loop(loop) {
    forEachNode(loop, [&](const Stmt* node) { add(node); });
  }

  std::vector<Accumulation> found;

private:
  void add(const Stmt* node) {
    const auto* assignment = dyn_cast<BinaryOperator>(node);
    if (!assignment || !assignment->isAssignmentOp() || !assignment->getType()->isRealFloatingType()) return;
    Accumulation one{.statement = assignment, .target = targetOf(node)};
    const auto isTarget = [&](const Expr* other) {
      return kernel.codeOf(other->IgnoreParenImpCasts()) == kernel.codeOf(one.target);
    };
    const Expr* value = assignment->getRHS();
    const BinaryOperator *sum = asBinary(value, BO_Add), *difference = asBinary(value, BO_Sub);
    const auto* call = dyn_cast<CallExpr>(value->IgnoreParenImpCasts());
    const std::string callee =
        call && call->getDirectCallee() ? call->getDirectCallee()->getNameAsString() : "";
    const bool isPlain = assignment->getOpcode() == BO_Assign;
    one.isSubtracted = assignment->getOpcode() == BO_SubAssign || (isPlain && difference);
    if (assignment->getOpcode() == BO_AddAssign || assignment->getOpcode() == BO_SubAssign) {
      addFactors(one, value);
    } else if (isPlain && sum && (isTarget(sum->getLHS()) || isTarget(sum->getRHS()))) {
      addFactors(one, isTarget(sum->getLHS()) ? sum->getRHS() : sum->getLHS());
    } else if (isPlain && difference && isTarget(difference->getLHS())) {
      addFactors(one, difference->getRHS());
    } else if (isPlain && llvm::is_contained({"fma", "fmaf", "__fma_rn", "__fmaf_rn"}, callee) &&
               call->getNumArgs() == 3 && isTarget(call->getArg(2))) {
      addFactors(one, call->getArg(0));
      addFactors(one, call->getArg(1));
    }
    if (!one.factors.empty()) found.push_back(one);
  }

  void addFactors(Accumulation& accumulation, const Expr* value) const {
    const Expr* plain = value->IgnoreParenImpCasts();
    const auto* conversion = dyn_cast<ExplicitCastExpr>(plain);
    const VarDecl* local = variableNamedBy(plain);
    if (const BinaryOperator* product = asBinary(plain, BO_Mul);
        product && product->getType()->isRealFloatingType()) {
      addFactors(accumulation, product->getLHS());
      addFactors(accumulation, product->getRHS());
    } else if (const BinaryOperator* quotient = asBinary(plain, BO_Div);
               quotient && quotient->getType()->isRealFloatingType() &&
               asBinary(quotient->getLHS(), BO_Mul)) {
      addFactors(accumulation, quotient->getLHS());
      accumulation.factors.push_back(quotient->getRHS());
      accumulation.divisors.push_back(quotient->getRHS());
    } else if (conversion && conversion->getType()->isRealFloatingType() &&
               asBinary(conversion->getSubExpr(), BO_Mul)) {
      addFactors(accumulation, conversion->getSubExpr());
    } else if (local && local->getType()->isRealFloatingType() && declares(loop, local) &&
               keepsValue(local)) {
      addFactors(accumulation, local->getInit());
    } else {
      accumulation.factors.push_back(value);
    }
  }

  /// Whether its first value can be computed later in the loop just as well.
  [[nodiscard]] bool keepsValue(const VarDecl* local) const {
    return kernel.isFixed(local->getNameAsString()) && !anyNode(local->getInit(), [&](const Stmt* node) {
             const VarDecl* used = variableNamedBy(node);
             const auto declaresIt = [&](const Stmt* other) {
               return isa<ForStmt>(other) && declares(cast<ForStmt>(other)->getInit(), used);
             };
             return used && declares(loop, used) && !kernel.isFixed(used->getNameAsString()) &&
                    !anyNode(loop, declaresIt);
           });
  }

  const KernelCode& kernel;
  const Stmt* loop;
};

void addOutermostLoops(const Stmt* statement, std::vector<const Stmt*>& loops) {
  if (isLoop(statement)) return loops.push_back(statement);
  for (const Stmt* child : childrenOf(statement)) addOutermostLoops(child, loops);
}

bool addsProducts(const KernelCode& kernel, const Stmt* loop) {
  return llvm::any_of(Accumulations(kernel, loop).found,
                      [](const Accumulation& one) { return one.factors.size() > 1; });
}

const Stmt* findNest(const KernelCode& kernel, const Stmt* marked) {
  std::vector<const Stmt*> loops;
  addOutermostLoops(kernel.body(), loops);
  if (marked && !llvm::is_contained(loops, marked))
    kernel.refuse(marked,
                  "its loop lies in another; put the pragma before the outermost loop of the sum, or if a "
                  "thread makes several outputs, {0}",
                  kStateIt);
  if (marked) return marked;
  std::erase_if(loops, [&](const Stmt* loop) { return !addsProducts(kernel, loop); });
  if (loops.empty())
    kernel.refuse(nullptr,
                  "it has no loop that adds up products in a float or a double, one to a term; "
                  "write the sum so, converting 16-bit operands before they are multiplied, or {0}",
                  kStateIt);
  if (loops.size() > 1)
    kernel.refuse(loops[1],
                  "it has several loops that add up products; put the pragma before the one that is meant");
  return loops.front();
}

Reduction reductionIn(const KernelCode& kernel, const Stmt* nest) {
  Reduction reduction{.nest = nest};
  const std::vector<Accumulation> all = Accumulations(kernel, reduction.nest).found;
  if (all.empty()) kernel.refuse(reduction.nest, "its loop adds up no products in a float or a double");
  for (const Accumulation& one : all) {
    const VarDecl* owner = ownerOf(one.target);
    if (owner && declares(reduction.nest, owner)) continue;
    if (!reduction.accumulations.empty() && kernel.codeOf(one.target) != kernel.codeOf(reduction.target()))
      kernel.refuse(one.statement, "its loop makes a second sum; give that a loop of its own");
    if (owner && owner->hasLocalStorage() && !variableNamedBy(one.target))
      kernel.refuse(one.statement, "a thread keeps several sums; {0}", kStateIt);
    reduction.variable = owner && owner->hasLocalStorage() ? owner : nullptr;
    reduction.accumulations.push_back(one);
  }
  if (reduction.accumulations.empty())
    kernel.refuse(all.front().statement, "a thread makes this sum several times; {0}", kStateIt);
  return reduction;
}

} // namespace

Reduction findReduction(const KernelCode& kernel, const Stmt* marked) {
  return reductionIn(kernel, findNest(kernel, marked));
}

Reduction findInnerReduction(const KernelCode& kernel, const Stmt* marked) {
  for (const Stmt* nest = findNest(kernel, marked);;) {
    const std::vector<Accumulation> sums = Accumulations(kernel, nest).found;
    const std::vector<const Expr*> stores = otherStoresIn({nest, sums});
    if (stores.empty()) return reductionIn(kernel, nest);
    std::vector<const Stmt*> inner;
    for (const Stmt* child : childrenOf(nest)) addOutermostLoops(child, inner);
    std::erase_if(inner, [&](const Stmt* loop) { return !addsProducts(kernel, loop); });
    if (inner.size() != 1)
      kernel.refuse(stores.front(), "it stores to its output in the loop that adds to it");
    nest = inner.front();
  }
}

std::vector<const Expr*> otherStoresIn(const Reduction& reduction) {
  std::vector<const Expr*> stores = writesOf(reduction.nest).stores;
  std::erase_if(stores, [&](const Expr* store) {
    return llvm::any_of(reduction.accumulations, [&](const Accumulation& one) {
      return one.statement == store && one.factors.size() > 1;
    });
  });
  return stores;
}

CountedLoop countedLoop(const KernelCode& kernel, const Stmt* loop) {
  const auto require = [&](bool holds) {
    if (!holds)
      kernel.refuse(loop,
                    "its loop is not of the form `for (int k = begin; k < end; ++k)`; write it so, or {0}",
                    kStateIt);
  };
  CountedLoop counted{.statement = dyn_cast<ForStmt>(loop)};
  const ForStmt* statement = counted.statement;
  require(statement && statement->getInit() && statement->getCond() && statement->getInc());

  const auto* declaration = dyn_cast<DeclStmt>(statement->getInit());
  const Expr* begin = plainlyAssigned(statement->getInit());
  if (begin) counted.variable = variableNamedBy(targetOf(statement->getInit()));
  if (declaration && declaration->isSingleDecl())
    counted.variable = dyn_cast<VarDecl>(declaration->getSingleDecl());
  require(counted.variable && counted.variable->hasLocalStorage() &&
          counted.variable->getType()->isIntegerType());
  if (!begin) begin = counted.variable->getInit();
  if (const auto* braces = dyn_cast_or_null<InitListExpr>(begin); braces && braces->getNumInits() == 1)
    begin = braces->getInit(0);
  require(begin && !isa<InitListExpr>(begin) &&
          begin->IgnoreImpCasts()->getType()->isIntegralOrUnscopedEnumerationType());
  counted.begin = kernel.codeOf(begin);

  const Expr* increment = statement->getInc()->IgnoreParens();
  require(targetOf(increment) && variableNamedBy(targetOf(increment)) == counted.variable);
  const auto* unary = dyn_cast<UnaryOperator>(increment);
  const BinaryOperator* addition = asBinary(increment, BO_AddAssign);
  const auto step = addition ? addition->getRHS()->getIntegerConstantExpr(kernel.context()) : std::nullopt;
  counted.step = step ? step->getExtValue() : unary ? 1 : 0;
  counted.isReversed = unary && unary->isDecrementOp();

  const std::string name = counted.variable->getNameAsString();
  const auto* comparison = dyn_cast<BinaryOperator>(statement->getCond()->IgnoreParenImpCasts());
  Code condition = kernel.codeOf(statement->getCond());
  // A loop that counts up by one to its end never passes it.
  if (counted.step == 1 && !counted.isReversed && condition.is(Kind::Binary, "!=") &&
      condition.operand(0).isName(name))
    condition = binary(named(name), "<", condition.operand(1));
  const std::optional<Bound> end = asBound({condition}, name);
  require(counted.step > 0 && comparison && comparison->getLHS()->getType()->isIntegerType() && end &&
          end->isUpper != counted.isReversed && !namesIn(counted.begin).contains(name));
  require(writesOf(begin).empty() && writesOf(statement->getCond()).empty());
  counted.end = end->value;
  if (counted.isReversed) counted.end = successorOf(std::exchange(counted.begin, end->value));
  return counted;
}

} // namespace approxcc::contraction

#include "analysis/contraction/outline.h"

namespace approxcc::contraction {
namespace {

enum class Side : std::uint8_t { Left, Right, Both };

/// What goes into one operand's functions.
struct Share {
  std::set<std::size_t> reachTests, termTests;
  std::vector<Bound> bounds;
};

struct Slicer {
  const KernelCode& kernel;
  Outline& outline;
  const Flow& flow = outline.flow;
  std::array<Share, 2> shares;
  std::set<std::size_t> reachTests;
  bool isMasked = false;
  bool hasPairTest = false;

  void run() {
    if (!outline.termCount.empty()) addTermCount();
    for (std::size_t i = 0; i < flow.steps.size(); ++i) {
      if (!flow.steps[i].test) continue;
      if (i < outline.loopStart)
        addReachTest(i);
      else
        addTermTest(i);
    }
    if (isMasked) outline.contraction.mask = passes(reachTests);
    outline.contraction.left = operandOf(outline.sides.left, outline.sides.rows, shares[0], true);
    outline.contraction.right = operandOf(outline.sides.right, outline.sides.columns, shares[1], false);
  }

  [[nodiscard]] bool dependsOnLine(const Facts& facts) const {
    return intersect(facts.indices, outline.sides.rows) || intersect(facts.indices, outline.sides.columns);
  }

  [[nodiscard]] Code withLoopLocals(const Code& piece) const {
    return kernel.expanded(piece, [&](const VarDecl* local) { return declares(outline.nest, local); });
  }

  [[nodiscard]] Side sideOf(const Facts& facts) const {
    if (!intersect(facts.indices, outline.sides.columns)) return Side::Left;
    return intersect(facts.indices, outline.sides.rows) ? Side::Both : Side::Right;
  }

  void addTermCount() {
    if (dependsOnLine(flow.factsOf(outline.termCount)))
      kernel.refuse(
          nullptr,
          "the bounds of its nested or strided loops depend on the row or the column; give the loops "
          "fixed bounds, and test inside them");
    shares[0].bounds = {{code("0"), false}, {outline.termCount, true}};
  }

  void addReachTest(std::size_t number) {
    const Facts& facts = flow.steps[number].facts;
    const Side side = sideOf(facts);
    hasPairTest |= side == Side::Both;
    // A test that loads may count on an earlier one of the other side.
    isMasked |= side == Side::Both || facts.readsMemory;
    reachTests.insert(number);
    shares[side == Side::Right ? 1 : 0].reachTests.insert(number);
  }

  void addTermTest(std::size_t number) {
    const Step& step = flow.steps[number];
    const Side side = sideOf(step.facts);
    if (side == Side::Both)
      refuseAt(step.location, "a test in its loop depends on both the row and the column");
    Share& own = shares[side == Side::Right ? 1 : 0];
    if (const std::optional<Bound> bound = boundOf(number)) {
      own.bounds.push_back(*bound);
      if (!dependsOnLine(step.facts)) return;
    }
    if (hasPairTest)
      refuseAt(step.location,
               "it has a mask of rows and columns before its loop, and a test or a varying bound in it");
    if (step.facts.readsMemory && !shares[side == Side::Right ? 0 : 1].termTests.empty())
      refuseAt(step.location, "a test in its loop loads from memory after a test of the other operand");
    own.termTests.insert(number);
  }

  [[nodiscard]] std::optional<Bound> boundOf(std::size_t number) const {
    if (!outline.termCount.empty()) return std::nullopt;
    const Test& test = *flow.steps[number].test;
    const std::string& term = *outline.terms.begin();
    if (outline.loopBounds.contains(number)) return asBound(test, term);
    std::optional<Bound> bound = asBound({withLoopLocals(test.condition), test.isNegated}, term);
    if (!bound || flow.steps[number].facts.readsMemory || !kernel.isInteger(bound->value))
      return std::nullopt;
    for (const Step& step : llvm::drop_begin(flow.steps, outline.loopStart))
      if (intersect(step.defines, namesIn(bound->value))) return std::nullopt;
    return bound;
  }

  [[nodiscard]] std::string passes(const std::set<std::size_t>& tests) const {
    return spell(flow.slice(flow.steps.size(), tests, code("return false ;"), {}, code("return true ;")));
  }

  [[nodiscard]] std::string returning(std::size_t end, const Code& value) const {
    return spell(flow.slice(end, {}, {}, namesIn(value), code("return") + value + code(";")));
  }

  [[nodiscard]] ContractionOperand operandOf(const Code& value, const Names& lines, const Share& share,
                                             bool isLeft) const {
    ContractionOperand operand;
    if (!isMasked) operand.reaches = passes(share.reachTests);
    if (!share.termTests.empty()) operand.takes = passes(share.termTests);
    Code terms = code("::approxcc::matrix::Terms ( )");
    for (const Bound& bound : share.bounds)
      terms += code(bound.isUpper ? ". below (" : ". from (") + bound.value + code(")");
    operand.terms = returning(outline.loopStart, terms);

    const Code access = withoutConversions(value);
    const std::optional<Element> element = kernel.elementOf(access);
    const std::string& sum = outline.contraction.sumType;
    operand.type = element ? text("const {0}*", kernel.nameOf(element->type)) : sum;
    operand.value = returning(flow.steps.size(),
                              element ? code("&") + access
                                      : token("static_cast<" + sum + ">") + code("(") + value + code(")"));
    operand.isStrided = element && element->isFlat && isStrided(access, lines);
    operand.isArithmetic = element && element->isFlat && isArithmetic(access, share.termTests);
    const Code expanded = outline.nest ? kernel.expanded(value) : value;
    operand.isAlongTerms =
        !hasUnitStride(expanded, lines) && (isLeft || hasUnitStride(expanded, outline.terms));
    if (const Code array = kernel.arrayOf(value); array != outline.outputArray) operand.array = spell(array);
    return operand;
  }

  [[nodiscard]] bool isArithmetic(const Code& access, const std::set<std::size_t>& tests) const {
    std::optional<Subscripted> parts = asSubscripted(access);
    if (!parts) return false;
    parts->subscripts.push_back(parts->base);
    const Code address = joined(parts->subscripts, ",");
    const Code piece = flow.slice(flow.steps.size(), tests, code(";"), namesIn(address), address);
    return !readsMemory(piece) && llvm::none_of(piece.tokens(), [](const std::string& word) {
      return word == "for" || word == "while";
    });
  }

  [[nodiscard]] bool isStrided(const Code& access, const Names& lines) const {
    std::optional<Subscripted> parts = asSubscripted(withLoopLocals(access));
    if (!parts || !outline.termCount.empty()) return false;
    parts->subscripts.push_back(parts->base);
    const std::string& term = *outline.terms.begin();
    for (const std::string& name : namesIn(joined(parts->subscripts, "+")))
      if (name != term && flow.factsOf(named(name)).indices.contains(term)) return false;
    return isLinear(parts->subscripts, term,
                    [&](const Code& piece) { return intersect(flow.factsOf(piece).indices, lines); });
  }
};

} // namespace

void addSlices(const KernelCode& kernel, Outline& outline) { Slicer{kernel, outline}.run(); }

} // namespace approxcc::contraction

#include "analysis/contraction/outline.h"

#include "analysis/contraction/epilogue.h"
#include "analysis/contraction/movability.h"
#include "analysis/contraction/statement.h"

namespace approxcc::contraction {
namespace {

constexpr const char* kStateEpilogue =
    "name the indices as the kernel's variables are named, or state the epilogue too, as in "
    "matmul(c[m * N + n] = fmaxf(sum(a[m * K + k] * b[k * N + n]) + bias[n], 0.0f), ...)";

/// An index under a name that none of the kernel's locals hides.
std::string reserved(const std::string& index) { return "approxcc_index_" + index; }

/// Whether a store copies a local, or a part of one, with no arithmetic.
bool isPlainStore(const Expr* store) {
  const auto* addition = dyn_cast<CompoundAssignOperator>(store);
  const Expr* value =
      addition && addition->getOpcode() == BO_AddAssign ? addition->getRHS() : plainlyAssigned(store);
  return value && ownerOf(value->IgnoreUnlessSpelledInSource()) != nullptr;
}

struct StatedReader {
  const KernelCode& kernel;
  const Stmt* marked;
  const Statement statement;
  const Names indices = indexNames(statement);
  Outline outline;
  /// The steps that say which outputs are written.
  std::set<std::size_t> outputConditions;

  Outline run() {
    outline.contraction.isStated = true;
    findOutputElement();
    addSteps();
    addRoles();
    checkOutputArray();
    addFinish();
    return std::move(outline);
  }

  [[nodiscard]] bool namesVariable() const { return statement.target.isLeaf(); }
  [[nodiscard]] Code arrayWrittenBy(const Expr* store) const {
    return kernel.arrayOf(kernel.codeOf(targetOf(store)));
  }

  /// The output is the statement's target, or if that is the kernel's sum, wherever the kernel stores it.
  void findOutputElement() {
    if (namesVariable()) {
      const Reduction reduction = findReduction(kernel, marked);
      if (!statement.epilogue.empty() || kernel.codeOf(reduction.target()) != statement.target)
        kernel.refuse(nullptr,
                      "its matmul() must add to '{0}', as its loop does, or to an element of the output",
                      spell(kernel.codeOf(reduction.target())));
      const Expr* output = findOutput(kernel, reduction);
      outline.output = inIndices(kernel, kernel.codeOf(output), indices);
      const auto isMoved = [&](const std::string& name) {
        return !indices.contains(name) && kernel.isChanged(kernel.variable(name));
      };
      if (intersect(namesIn(outline.output), kCoordinates) || llvm::any_of(namesIn(outline.output), isMoved))
        kernel.refuse(output, "its output depends on the thread in a way that the stated indices do not "
                              "give; state the output's element, as in matmul(c[m * N + n] += ...), or give "
                              "the indices the names of the variables in its subscript");
      outline.storedType = output->getType().getUnqualifiedType();
    } else {
      const std::optional<Element> element = kernel.elementOf(statement.target);
      if (!element || !realTypeOf(element->type))
        kernel.refuse(nullptr, "'{0}' is not an element of an array of float, double, half or bfloat16",
                      spell(statement.target));
      outline.output = statement.target;
      outline.storedType = element->type;
    }
    outline.outputArray = kernel.arrayOf(outline.output);
    outline.contraction.sumType = realTypeOf(outline.storedType) == ScalarType::Double ? "double" : "float";
    for (const std::string& index : indices)
      if (!namesIn(outline.output).contains(index)) outline.terms.insert(index);
    if (outline.terms.empty())
      kernel.refuse(nullptr, "its output depends on every index, so nothing is added up");
  }

  void declareIndex(const std::string& name, const Code& value) {
    const VarDecl* own = kernel.variable(name);
    const bool isWide =
        own && own->getType()->isIntegerType() && kernel.context().getTypeSize(own->getType()) > 32;
    outline.flow.add(declaring(isWide ? "const long long" : "const int", name, value));
    outline.flow.markIndex(name);
  }

  static Code belowEnd(const StatedIndex& index) {
    return binary(named(index.name), "<", parenthesised(index.end));
  }

  static Index indexOf(const StatedIndex& index) {
    return {.names = {index.name}, .extent = code("::approxcc::matrix::count ( 0 ,") + index.end + code(")")};
  }

  void addSteps() {
    Flow& flow = outline.flow;
    const Location location = kernel.locationOf(nullptr);
    std::vector<Index> terms;
    for (const StatedIndex& index : statement.indices) {
      if (outline.terms.contains(index.name)) {
        if (intersect(namesIn(index.end), outline.terms))
          kernel.refuse(nullptr, "the bound of '{0}' depends on a term; make it a condition", index.name);
        terms.push_back(indexOf(index));
        continue;
      }
      if (!isKnownAtLaunch(kernel, index.end) || intersect(namesIn(index.end), indices))
        kernel.refuse(nullptr,
                      "the first bound of '{0}' must be computed from the launch's arguments; give it such a "
                      "bound, and add this one after it",
                      index.name);
      declareIndex(index.name, named(reserved(index.name)));
      // It always holds, and lets the compiler fold the kernel's own test.
      flow.addTests(belowEnd(index), false, location);
    }
    const std::size_t firstCondition = flow.steps.size();
    for (const Code& condition : statement.conditions)
      if (!intersect(namesIn(condition), outline.terms)) flow.addTests(condition, false, location);
    outline.loopStart = flow.steps.size();
    for (std::size_t i = firstCondition; i < outline.loopStart; ++i) outputConditions.insert(i);

    numberDigits(terms, "term", joined(statement.factors, "*"));
    for (const Index& term : terms) declareIndex(*term.names.begin(), term.digit);
    if (terms.size() > 1) outline.termCount = extentOf(terms);
    for (const StatedIndex& index : statement.indices) {
      if (terms.size() > 1 || !outline.terms.contains(index.name)) continue;
      outline.loopBounds = {flow.steps.size(), flow.steps.size() + 1};
      flow.addTests(binary(binary(named(index.name), ">=", literal("0")), "&&", belowEnd(index)), false,
                    location);
    }
    for (const Code& condition : statement.conditions)
      if (intersect(namesIn(condition), outline.terms)) flow.addTests(condition, false, location);
  }

  void addRoles() {
    const std::optional<Sides> sides =
        chooseSides(kernel, outline.flow, statement.factors, outline.terms, outline.output);
    if (!sides)
      kernel.refuse(nullptr, "its indices do not part into rows, which only one operand depends on, and "
                             "columns, which only the other does");
    outline.sides = *sides;
    std::vector<Index> batches, rows, columns;
    for (const StatedIndex& index : statement.indices)
      if (!outline.terms.contains(index.name))
        (sides->rows.contains(index.name)      ? rows
         : sides->columns.contains(index.name) ? columns
                                               : batches)
            .push_back(indexOf(index));
    numberDigits(batches, "batch", {});
    numberDigits(rows, "row", sides->left);
    numberDigits(columns, "column", outline.output);
    addExtents(outline, batches, rows, columns, {});
    for (const std::vector<Index>* role : {&batches, &rows, &columns})
      for (const Index& index : *role)
        outline.flow.prepend({declaring("const int", reserved(*index.names.begin()), index.digit)});
  }

  void checkOutputArray() const {
    const std::string array = spell(outline.outputArray);
    if (array.empty())
      kernel.refuse(nullptr, "its output is not written through one of the kernel's parameters");
    if (joined(statement.factors, "*").holds(outline.outputArray))
      kernel.refuse(nullptr, "it reads an operand through '{0}', which it also writes", array);
    for (const Expr* store : writesOf(kernel.body()).stores)
      if (const Code other = arrayWrittenBy(store); !other.empty() && other != outline.outputArray)
        kernel.refuse(store,
                      "the kernel writes to '{0}' as well as to '{1}', and a matrix region has one output",
                      spell(other), array);
  }

  void addFinish() {
    const Code element =
        namesVariable() ? Code() : code("auto& approxcc_element =") + statement.target + code(";");
    Names needs = namesIn(element);
    Epilogue epilogue;
    if (statement.epilogue.empty()) {
      epilogue = kernelsEpilogue();
      for (const std::string& name : namesIn(epilogue.code))
        if (!indices.contains(name)) needs.insert(name);
    } else {
      epilogue = storing(statement.epilogue);
      needs.merge(namesIn(statement.epilogue));
    }
    Flow flow = outline.flow;
    flow.prepend(parameterCopies(kernel));
    outline.contraction.finish = spell(
        flow.slice(outline.loopStart, outputConditions, code("return ;"), needs, element + epilogue.code));
    outline.contraction.readsOutput = epilogue.readsOutput;

    Code used = element + epilogue.code + joined(statement.factors, "*");
    for (const Step& step : outline.flow.steps) used += step.code;
    outline.contraction.shapeValues = shapeValuesOf(kernel, namesIn(used));
  }

  [[nodiscard]] Epilogue storing(const Code& value) const {
    return {code("approxcc_out . store ( approxcc_element ,") + value + code(") ;"),
            value.holds(outline.outputArray)};
  }

  Epilogue kernelsEpilogue() {
    try {
      return epilogueAround(findReduction(kernel, marked));
    } catch (const Refusal&) {
      // A kernel of any build will do if it stores its sums as they are.
      if (std::optional<Epilogue> plain = plainEpilogue()) return *std::move(plain);
    }
    try {
      return epilogueAround(findInnerReduction(kernel, marked));
    } catch (const Refusal& refusal) {
      refuseAt(refusal.diagnostic, "its epilogue cannot be kept: {0}; {1}",
               llvm::StringRef(refusal.diagnostic.message).split(';').first, kStateEpilogue);
    }
  }

  Epilogue epilogueAround(const Reduction& reduction) {
    // The tiled kernel takes the loops' place, and would drop such a store.
    for (const Expr* store : otherStoresIn(reduction))
      if (!arrayWrittenBy(store).empty())
        kernel.refuse(store, "it stores to its output in the loop that adds to it");
    EpilogueRequest request{.isStated = true, .known = knownVariables(reduction)};
    if (!namesVariable()) request.element = code("approxcc_element");
    Epilogue epilogue = epilogueOf(kernel, reduction, request);
    outline.contraction.sumType = kernel.nameOf(reduction.target()->getType().getUnqualifiedType());
    return epilogue;
  }

  [[nodiscard]] std::optional<Epilogue> plainEpilogue() const {
    const auto stores = llvm::filter_to_vector(
        writesOf(kernel.body()).stores, [&](const Expr* store) { return !arrayWrittenBy(store).empty(); });
    const auto additions = llvm::count_if(stores, llvm::IsaPred<CompoundAssignOperator>);
    if (namesVariable() || !llvm::all_of(stores, isPlainStore) ||
        (additions != 0 && additions != std::ssize(stores)) || loadsOutput(kernel.body()))
      return std::nullopt;
    return storing(additions == 0 ? code("approxcc_sum") : statement.target + code("+ approxcc_sum"));
  }

  /// Apart from the targets of stores.
  [[nodiscard]] bool loadsOutput(const Stmt* node) const {
    const auto* unary = dyn_cast<UnaryOperator>(node);
    if (unary && unary->getOpcode() == UO_AddrOf) return false;
    const bool isElement = isa<ArraySubscriptExpr>(node) || (unary && unary->getOpcode() == UO_Deref);
    if (isElement && kernel.arrayOf(kernel.codeOf(node)) == outline.outputArray) return true;
    const Expr* target = targetOf(node);
    return llvm::any_of(childrenOf(node), [&](const Stmt* child) {
      return !(target && contains(child, target)) && loadsOutput(child);
    });
  }

  /// The kernel's variables that the indices give: by their names, and by their places in the output's subscript.
  [[nodiscard]] std::map<std::string, Code> knownVariables(const Reduction& reduction) const {
    std::map<std::string, Code> known;
    for (const std::string& index : indices)
      if (!outline.terms.contains(index) && kernel.variable(index)) known[index] = named(reserved(index));
    if (namesVariable()) return known;
    const Code& own = kernel.codeOf(findOutput(kernel, reduction));
    const auto isSubscript = [&](const VarDecl* local) {
      return own.any([&](const Code& node) {
        return node.kind == Kind::Subscript && node.operands().back().isName(local->getNameAsString());
      });
    };
    const Code stated = substituted(statement.target, [&](const Code& node) {
      return node.kind == Kind::Name && indices.contains(node.token)
                 ? std::optional(named(reserved(node.token)))
                 : std::nullopt;
    });
    const auto isLocal = [&](const std::string& word) {
      return kernel.variable(word) && !isa<ParmVarDecl>(kernel.variable(word));
    };
    const auto withoutParens = [](const Code& piece) {
      std::vector<std::string> words = piece.tokens();
      std::erase_if(words, [](const std::string& word) { return word == "(" || word == ")"; });
      return words;
    };
    const auto spelt = withoutParens(kernel.expanded(own, isSubscript)), wanted = withoutParens(stated);
    std::map<std::string, Code> matched;
    bool isAlike = spelt.size() == wanted.size();
    for (const auto& [word, other] : llvm::zip(spelt, wanted)) {
      if (word == other) continue;
      isAlike &= isLocal(word) && other.starts_with(reserved(""));
      matched[word] = named(other);
    }
    // `c[at]`, where the kernel parts `at` into a row and a column.
    if (!isAlike && own.kind == Kind::Subscript && stated.kind == Kind::Subscript &&
        own.operand(0).isLeaf() && own.operand(0) == stated.operand(0) && isLocal(own.operand(1).token))
      known.try_emplace(own.operand(1).token, stated.operand(1));
    if (isAlike) matched.merge(known);
    return isAlike ? matched : known;
  }
};

} // namespace

Outline readStated(const KernelCode& kernel, const Stmt* marked, const std::vector<ClauseTokens>& arguments,
                   Reach& reach) {
  Statement statement = parseStatement(kernel, arguments);
  resolveNames(kernel, statement, reach);
  checkNoOtherEffects(kernel);
  return StatedReader{kernel, marked, std::move(statement)}.run();
}

} // namespace approxcc::contraction

