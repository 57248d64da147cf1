#include "analysis/contraction/flat_index.h"

#include "analysis/contraction/launch_values.h"

#include <limits>

namespace approxcc::contraction {
namespace {

constexpr std::int64_t kLargestNumber = std::numeric_limits<int>::max();

/// A product of positive integers that the host knows.
struct PlaceValue {
  std::int64_t constant = 1;
  /// As they are spelt.
  std::multiset<std::string> factors;

  bool operator==(const PlaceValue&) const = default;
  /// A constant that is too large stays so.
  PlaceValue operator*(PlaceValue other) const {
    other.constant = std::min(constant * other.constant, kLargestNumber + 1);
    other.factors.insert(factors.begin(), factors.end());
    return other;
  }
  [[nodiscard]] bool divides(const PlaceValue& other) const {
    return other.constant % constant == 0 && std::ranges::includes(other.factors, factors);
  }
  PlaceValue operator/(const PlaceValue& divisor) const {
    PlaceValue quotient{constant / divisor.constant};
    std::ranges::set_difference(factors, divisor.factors,
                                std::inserter(quotient.factors, quotient.factors.end()));
    return quotient;
  }
  /// In the type that the suffix gives to a literal.
  [[nodiscard]] Code spelt(const std::string& suffix = "ll") const {
    Code product = literal(std::to_string(constant) + suffix);
    for (const std::string& factor : factors)
      product += code("*") + token(text("static_cast<long long>({0})", factor));
    return parenthesised(product);
  }
};

/// `number % high / low`.
struct DigitRun {
  PlaceValue low;
  std::optional<PlaceValue> high;
};

bool isIndexTyped(const Expr* expression) { return classOf(expression->getType()) == TypeClass::Index; }

/// Without the conversions that keep every value up to kLargestNumber.
const Expr* withoutWidenings(const Expr* expression) {
  const auto* conversion = dyn_cast<CastExpr>(expression = expression->IgnoreParens());
  return conversion && isIndexTyped(conversion) && isIndexTyped(conversion->getSubExpr())
             ? withoutWidenings(conversion->getSubExpr())
             : expression;
}

Code castTo(const std::string& type, const Code& value) {
  return {.kind = Kind::Cast,
          .parts = {code("static_cast < " + type + " > ("), value, code(")")},
          .type = TypeClass::Index};
}

/// Finds the expressions that are runs of the number's digits.
class DigitFinder {
public:
  DigitFinder(const KernelCode& kernel, std::string coordinate)
      : coordinate(std::move(coordinate)), kernel(kernel) {
    follow(kernel.body());
    if (const ForStmt* loop = kernel.strideLoop()) addLimits(loop->getCond(), true);
    findLimits(kernel.strideLoop() ? kernel.strideLoop()->getBody() : kernel.body());
  }

  /// The number. Empty for `blockIdx.x * blockDim.x + threadIdx.x`.
  std::string coordinate;

  std::map<const Expr*, DigitRun> runs;
  /// Where digits begin. Each divides the next.
  std::vector<PlaceValue> cuts = {{}};
  /// The comparisons that a thread must pass to store anything, each with the result that passes.
  std::map<const Expr*, bool> tests;
  /// The number is below each of these in the threads that pass them.
  std::vector<Code> limits;
  std::vector<Code> mismatches;

private:
  /// In the order of execution, since a local may be divided step by step.
  void follow(const Stmt* statement) {
    statement = bare(statement);
    const auto* assignment = dyn_cast<BinaryOperator>(statement);
    if (isa<CompoundStmt>(statement)) {
      for (const Stmt* child : childrenOf(statement)) follow(child);
    } else if (const ForStmt* loop = kernel.strideLoop(); statement == loop) {
      follow(loop->getInit()), scan(loop->getCond()), follow(loop->getBody());
    } else if (const IfStmt* branch = asPlainIf(statement)) {
      scan(branch->getCond());
      for (const Stmt* side : {branch->getThen(), branch->getElse()})
        if (side) follow(side), forget(side);
    } else if (isa<DeclStmt>(statement)) {
      for (const VarDecl* local : variablesDeclaredBy(statement))
        if (local->hasInit()) scan(local->getInit()), assign(local, runOf(local->getInit()));
    } else if (assignment && assignment->isAssignmentOp() && variableNamedBy(assignment->getLHS())) {
      scan(assignment->getRHS());
      const bool isPlain = assignment->getOpcode() == BO_Assign;
      assign(variableNamedBy(assignment->getLHS()),
             isPlain ? runOf(assignment->getRHS())
                     : applied(BinaryOperator::getOpForCompoundAssignment(assignment->getOpcode()),
                               assignment->getLHS(), assignment->getRHS()));
    } else {
      scan(statement);
    }
  }

  void forget(const Stmt* statement) {
    for (const VarDecl* written : writesOf(statement).variables) values.erase(written);
  }

  void assign(const VarDecl* variable, const std::optional<DigitRun>& run) {
    values.erase(variable);
    if (run && variable->hasLocalStorage() && classOf(variable->getType()) == TypeClass::Index)
      values.emplace(variable, *run);
  }

  void scan(const Stmt* code) {
    forget(code);
    forEachNode(code, [&](const Stmt* node) {
      const auto* value = dyn_cast<Expr>(node);
      // A local that keeps its value is declared with the digits already.
      const VarDecl* local = variableNamedBy(node);
      if (!value || !value->isPRValue() || (local && !kernel.isChanged(local))) return;
      if (const std::optional<DigitRun> run = runOf(value)) runs.emplace(value, *run);
    });
  }

  std::optional<DigitRun> runOf(const Expr* expression) {
    if (!isIndexTyped(expression)) return std::nullopt;
    expression = withoutWidenings(expression);
    if (const auto known = values.find(variableNamedBy(expression));
        isa<DeclRefExpr>(expression) && known != values.end())
      return known->second;
    if (isa<PseudoObjectExpr>(expression) && isCoordinate(expression, coordinate)) return DigitRun();
    const auto* operation = dyn_cast<BinaryOperator>(expression);
    return operation ? applied(operation->getOpcode(), operation->getLHS(), operation->getRHS())
                     : std::nullopt;
  }

  std::optional<DigitRun> applied(BinaryOperatorKind operation, const Expr* left, const Expr* right) {
    if (operation == BO_Add)
      return coordinate.empty() && (isNumber(left, right) || isNumber(right, left))
                 ? std::optional(DigitRun())
                 : std::nullopt;
    const std::optional<DigitRun> whole = runOf(left);
    const std::optional<PlaceValue> radix = whole ? radixOf(operation, *whole, right) : std::nullopt;
    if (!radix) return std::nullopt;
    const PlaceValue cut = whole->low * *radix;
    if ((whole->high && !cut.divides(*whole->high)) || !addCut(cut)) return std::nullopt;
    return operation == BO_Div || operation == BO_Shr ? DigitRun{cut, whole->high}
                                                      : DigitRun{whole->low, cut};
  }

  /// The `n` of `x / n`, of `x % n`, and of the same with shifts, masks or `x - x / n * n`.
  std::optional<PlaceValue> radixOf(BinaryOperatorKind operation, const DigitRun& whole, const Expr* right) {
    if (operation == BO_Div || operation == BO_Rem) return placeValueOf(right);
    if (operation == BO_Sub) {
      const auto* product = dyn_cast<BinaryOperator>(withoutWidenings(right));
      if (!product || product->getOpcode() != BO_Mul) return std::nullopt;
      for (const auto& [first, second] :
           {std::pair(product->getLHS(), product->getRHS()), std::pair(product->getRHS(), product->getLHS())})
        if (const std::optional<DigitRun> upper = runOf(first); upper && upper->high == whole.high)
          if (auto radix = placeValueOf(second); radix && whole.low * *radix == upper->low) return radix;
      return std::nullopt;
    }
    const std::optional<llvm::APSInt> bits = right->getIntegerConstantExpr(kernel.context());
    if (!bits || *bits <= 0 || *bits >= kLargestNumber) return std::nullopt;
    if (operation == BO_Shr && *bits < std::numeric_limits<int>::digits)
      return PlaceValue{std::int64_t{1} << bits->getExtValue()};
    if (operation == BO_And && bits->isMask()) return PlaceValue{bits->getExtValue() + 1};
    return std::nullopt;
  }

  std::optional<PlaceValue> placeValueOf(const Expr* expression) {
    if (!expression->getType()->isIntegerType()) return std::nullopt;
    if (const std::optional<llvm::APSInt> constant = expression->getIntegerConstantExpr(kernel.context()))
      return *constant > 0 && *constant <= kLargestNumber ? std::optional(PlaceValue{constant->getExtValue()})
                                                          : std::nullopt;
    expression = withoutWidenings(expression);
    const VarDecl* local = isa<DeclRefExpr>(expression) ? variableNamedBy(expression) : nullptr;
    if (local && local->hasLocalStorage() && kernel.isFixed(local->getNameAsString()) &&
        isIndexTyped(expression))
      return placeValueOf(kernel.firstValueOf(local));
    if (const auto* product = dyn_cast<BinaryOperator>(expression);
        product && product->getOpcode() == BO_Mul) {
      const std::optional<PlaceValue> first = placeValueOf(product->getLHS());
      const std::optional<PlaceValue> second = placeValueOf(product->getRHS());
      return first && second ? std::optional(*first * *second) : std::nullopt;
    }
    // What Clang converts on its own accord is not spelt.
    if (!expression->IgnoreParenImpCasts()->getType()->isIntegerType()) return std::nullopt;
    const std::optional<Code> value = launchValueOf(kernel, expression);
    if (!value) return std::nullopt;
    requirePositive(*value);
    return PlaceValue{.factors = {spell(withoutParentheses(*value))}};
  }

  void require(const Code& mismatch) {
    if (!llvm::is_contained(mismatches, mismatch)) mismatches.push_back(mismatch);
  }

  void requirePositive(const Code& value) {
    for (const Code& fault : divisionFaults(value)) require(fault);
    require(castTo("long long", withoutParentheses(value)) + code("<= 0"));
  }

  /// Returns whether it fits among the others.
  bool addCut(const PlaceValue& cut) {
    if (llvm::is_contained(cuts, cut)) return true;
    const auto fits = [&](const PlaceValue& other) { return other.divides(cut) || cut.divides(other); };
    if (cut.constant > kLargestNumber || !llvm::all_of(cuts, fits)) return false;
    cuts.insert(llvm::find_if(cuts, [&](const PlaceValue& other) { return cut.divides(other); }), cut);
    return true;
  }

  /// The local's value, if it keeps that.
  [[nodiscard]] const Expr* throughLocals(const Expr* expression) const {
    expression = withoutWidenings(expression);
    const VarDecl* local = isa<DeclRefExpr>(expression) ? variableNamedBy(expression) : nullptr;
    return local && local->hasLocalStorage() && kernel.isFixed(local->getNameAsString()) &&
                   isIndexTyped(expression)
               ? throughLocals(kernel.firstValueOf(local))
               : expression;
  }

  [[nodiscard]] bool isCoordinate(const Expr* expression, std::string_view name) const {
    expression = throughLocals(expression);
    return isa<PseudoObjectExpr>(expression) && withoutParentheses(kernel.codeOf(expression)).isName(name);
  }

  /// `blockIdx.x * width + threadIdx.x`, where only launches with blocks of that width are tiled.
  bool isNumber(const Expr* start, const Expr* thread) {
    const auto* product = dyn_cast<BinaryOperator>(throughLocals(start));
    if (!product || product->getOpcode() != BO_Mul || !isCoordinate(thread, "threadIdx.x")) return false;
    const bool isBlockFirst = isCoordinate(product->getLHS(), "blockIdx.x");
    if (!isBlockFirst && !isCoordinate(product->getRHS(), "blockIdx.x")) return false;
    const Expr* width = isBlockFirst ? product->getRHS() : product->getLHS();
    if (isCoordinate(width, "blockDim.x")) return true;
    const std::optional<PlaceValue> value = placeValueOf(width);
    if (value) require(code("blockDim.x !=") + value->spelt(".0"));
    return value.has_value();
  }

  /// Goes as far as no store can have happened, and none can follow for a thread that fails a test.
  void findLimits(const Stmt* code) {
    const auto stores = [](const Stmt* statement) { return !writesOf(statement).stores.empty(); };
    const std::vector<const Stmt*> statements =
        isa<CompoundStmt>(code) ? childrenOf(code) : std::vector{code};
    for (const Stmt* statement : statements) {
      const IfStmt* branch = asPlainIf(statement);
      const bool isGuard = branch && !branch->getElse() && !stores(branch->getCond());
      if (!stores(statement)) {
        if (isGuard && isa_and_nonnull<ReturnStmt, ContinueStmt>(lastIn(branch->getThen())))
          addLimits(branch->getCond(), false);
        continue;
      }
      if (isGuard && llvm::count_if(statements, stores) == 1) {
        addLimits(branch->getCond(), true);
        findLimits(branch->getThen());
      }
      return;
    }
  }

  /// A thread goes on only if the condition is `passing`.
  void addLimits(const Expr* condition, bool passing) {
    condition = condition->IgnoreParenImpCasts();
    if (const auto* negation = dyn_cast<UnaryOperator>(condition);
        negation && negation->getOpcode() == UO_LNot)
      return addLimits(negation->getSubExpr(), !passing);
    const auto* test = dyn_cast<BinaryOperator>(condition);
    if (test && test->getOpcode() == (passing ? BO_LAnd : BO_LOr)) {
      addLimits(test->getLHS(), passing);
      return addLimits(test->getRHS(), passing);
    }
    if (!test || !test->isRelationalOp()) return;
    const BinaryOperatorKind relation =
        passing ? test->getOpcode() : BinaryOperator::negateComparisonOp(test->getOpcode());
    const bool isBoundLast = relation == BO_LT || relation == BO_LE;
    const Expr *index = isBoundLast ? test->getLHS() : test->getRHS(),
               *bound = isBoundLast ? test->getRHS() : test->getLHS();
    const auto run = runs.find(throughLocals(index));
    const auto read = runs.find(index);
    const DigitRun* digits = read != runs.end() ? &read->second : run != runs.end() ? &run->second : nullptr;
    std::optional<Code> end = launchValueOf(kernel, bound);
    if (!digits || digits->high || !end || !isIndexTyped(bound)) return;
    if (relation == BO_LE || relation == BO_GE) end = successorOf(*end);
    requirePositive(*end);
    // A stride loop goes up to its end whatever the grid.
    if (kernel.strideLoop()) require(castTo("long long", *end) + code(text("> {0}", kLargestNumber)));
    limits.push_back(code("::min (") + castTo("long long", *end) + code(text(", {0}ll ) *", kLargestNumber)) +
                     digits->low.spelt());
    tests[test] = passing;
  }

  const KernelCode& kernel;
  /// What the locals hold at the statement that is being followed.
  std::map<const VarDecl*, DigitRun> values;
};

std::string digitName(std::size_t place) { return text("approxcc_digit{0}", place); }
std::string radixName(std::size_t place) { return text("approxcc_radix{0}", place); }

/// The digits from `first` up to and without `end`, as one number.
Code numberOf(llvm::ArrayRef<PlaceValue> cuts, std::size_t first, std::size_t end) {
  if (first + 1 == end) return named(digitName(first));
  const PlaceValue radix = cuts[first + 1] / cuts[first];
  return binary(binary(parenthesised(numberOf(cuts, first + 1, end)), "*",
                       radix.factors.empty() ? radix.spelt("") : named(radixName(first))),
                "+", named(digitName(first)));
}

/// For people: `id / n % m`.
std::string describeDigit(const std::string& number, llvm::ArrayRef<PlaceValue> cuts, std::size_t place) {
  const auto describe = [](const PlaceValue& value) {
    std::vector<std::string> factors(value.factors.begin(), value.factors.end());
    for (std::string& factor : factors)
      if (llvm::is_contained(factor, ' ')) factor = text("({0})", factor);
    if (value.constant != 1) factors.push_back(std::to_string(value.constant));
    return factors.size() == 1 ? factors.front() : "(" + llvm::join(factors, " * ") + ")";
  };
  return number + (place == 0 ? "" : " / " + describe(cuts[place])) +
         (place + 1 == cuts.size() ? "" : " % " + describe(cuts[place + 1] / cuts[place]));
}

/// With only these cuts. The kernel's own arithmetic parts the slowest digit further.
FlatIndex cutAt(const KernelCode& kernel, const DigitFinder& found, llvm::ArrayRef<PlaceValue> cuts) {
  FlatIndex flat{.mismatches = found.mismatches};
  const Code number = code("unsigned (") + numberOf(cuts, 0, cuts.size()) + code(")");
  if (found.coordinate.empty())
    flat.coordinates = {{"threadIdx.x", number + code("% blockDim.x")},
                        {"blockIdx.x", number + code("/ blockDim.x")}};
  else
    flat.coordinates[found.coordinate] = number;
  Code threads = kernel.strideLoop()
                     ? found.limits.front()
                     : code("1ll * " + (found.coordinate.empty() ? "gridDim.x * blockDim.x"
                                                                 : launchShapeOf(found.coordinate)));
  flat.mismatches.push_back(threads + code(text("> {0}", kLargestNumber)));
  flat.mismatches.push_back(found.cuts.back().spelt(".0") + code(text("> {0}", kLargestNumber)));
  for (const Code& limit : found.limits) threads = code("::min (") + threads + code(",") + limit + code(")");
  threads = parenthesised(threads);
  flat.mismatches.push_back(threads + code("%") + cuts.back().spelt() + code("!= 0"));

  for (std::size_t place = cuts.size(); place-- > 0;) {
    const bool isSlowest = place + 1 == cuts.size();
    const Code extent = isSlowest ? parenthesised(threads + code("/") + cuts.back().spelt())
                                  : (cuts[place + 1] / cuts[place]).spelt();
    flat.digits.push_back(
        {.names = {digitName(place)},
         .extent = extent,
         .label = describeDigit(found.coordinate.empty() ? "thread" : found.coordinate, cuts, place)});
    if (!isSlowest) flat.radices.push_back(declaring("const int", radixName(place), castTo("int", extent)));
  }

  const auto placeOf = [&](const PlaceValue& cut) -> std::size_t {
    return llvm::find(cuts, cut) - cuts.begin();
  };
  for (const auto& [expression, run] : found.runs) {
    const std::size_t first = placeOf(run.low), end = run.high ? placeOf(*run.high) : cuts.size();
    if (first < end && (!run.high || end < cuts.size()))
      flat.replacements[expression] =
          castTo(kernel.nameOf(expression->getType().getUnqualifiedType()), numberOf(cuts, first, end));
  }
  for (const auto& [test, passing] : found.tests)
    flat.replacements[test] = literal(passing ? "true" : "false");
  return flat;
}

} // namespace

std::vector<FlatIndex> flatIndicesOf(const KernelCode& kernel) {
  std::vector<FlatIndex> readings;
  const auto addReadings = [&](const DigitFinder& found, std::size_t fewestDigits) {
    for (std::size_t digits = fewestDigits; digits <= found.cuts.size(); ++digits)
      readings.push_back(cutAt(kernel, found, llvm::ArrayRef(found.cuts).take_front(digits)));
  };
  const DigitFinder ofThreads(kernel, "");
  if (const ForStmt* loop = kernel.strideLoop()) {
    if (ofThreads.tests.contains(loop->getCond()->IgnoreParenImpCasts())) addReadings(ofThreads, 1);
    return readings;
  }
  addReadings(ofThreads, 2);
  for (const std::string& coordinate : kCoordinates) addReadings(DigitFinder(kernel, coordinate), 2);
  return readings;
}

std::vector<std::pair<Code, Code>> originalsOf(const KernelCode& kernel, const FlatIndex& flat) {
  std::vector<std::pair<Code, Code>> originals;
  forEachNode(kernel.body(), [&](const Stmt* node) {
    if (const auto found = flat.replacements.find(node);
        found != flat.replacements.end() && !found->second.isLeaf())
      originals.emplace_back(found->second, kernel.codeOf(node));
  });
  return originals;
}

} // namespace approxcc::contraction
