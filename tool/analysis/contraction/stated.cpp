#include "analysis/contraction/guarded_code.h"
#include "analysis/contraction/outline.h"

#include "analysis/contraction/epilogue.h"
#include "analysis/contraction/launch_values.h"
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
    if (statement.isDistance) outline.contraction.summation = Summation::Distances;
    findOutputElement();
    addSteps();
    addRoles();
    checkOutputArray();
    addFinish();
    if (statement.isDistance)
      llvm::for_each(statement.factors, [&](const Code& point) { checkSubtracted(point); });
    return std::move(outline);
  }

  /// Near points differ in their last bits, so each must keep all of them as a number of the sum's type.
  void checkSubtracted(const Code& point) const {
    const std::optional<Element> element = kernel.elementOf(withoutParentheses(point));
    if (!element ||
        !(element->type->isRealFloatingType() || kernel.context().isPromotableIntegerType(element->type)))
      kernel.refuse(
          nullptr,
          "a stated difference is of two plain elements of float, double, or integers of up to 16 bits, "
          "and '{0}' is none",
          spell(point));
    if (realTypeOf(element->type) == ScalarType::Double && outline.contraction.sumType != "double")
      kernel.refuse(nullptr, kSubtractsDoubles);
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
      const Expr* output = findOutputs(kernel, reduction).front();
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
    addExtents(outline, batches, rows, columns, joined(assertionFailures(kernel), "||"));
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
    outline.contraction.finish = spellSlice(
        kernel,
        flow.slice(outline.loopStart, outputConditions, code("return ;"), needs, element + epilogue.code),
        outline.contraction);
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
    const Code& own = kernel.codeOf(findOutputs(kernel, reduction).front());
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
