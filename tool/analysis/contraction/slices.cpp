#include "analysis/contraction/complex_types.h"
#include "analysis/contraction/guarded_code.h"
#include "analysis/contraction/launch_values.h"
#include "analysis/contraction/term.h"

namespace approxcc::contraction {
namespace {

enum class Side : std::uint8_t { Left, Right, Both };

/// What goes into one operand's functions.
struct Share {
  std::set<std::size_t> reachTests, termTests;
  std::vector<Bound> bounds;
  bool hasOnlyBounds = true;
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
    outline.contraction.fixedTerms = fixedTerms();
  }

  [[nodiscard]] Code termsWithin(const std::vector<Bound>& bounds) const {
    Code terms = code("::approxcc::matrix::Terms ( )");
    for (const Bound& bound : bounds)
      terms += code(bound.isUpper ? ". below (" : ". from (") + inTiledTerms(bound.value) + code(")");
    return terms;
  }

  [[nodiscard]] std::string fixedTerms() const {
    if (outline.contraction.summation != Summation::Products || isMasked || !shares[0].termTests.empty() ||
        !shares[1].termTests.empty())
      return {};
    std::vector<Bound> bounds = shares[0].bounds;
    llvm::append_range(bounds, shares[1].bounds);
    Code faults;
    for (Bound& bound : bounds) {
      if (!flow.factsOf(bound.value).indices.empty()) return {};
      if (outline.nest) bound.value = kernel.expanded(bound.value);
      if (!isKnownAtLaunch(kernel, bound.value)) return {};
      for (const Code& fault : divisionFaults(bound.value))
        faults += code("if (") + fault + code(") return { 0 , 0 } ;");
    }
    return spell(faults + code("return") + termsWithin(bounds) + code(";"));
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
    } else {
      own.hasOnlyBounds = false;
    }
    if (outline.contraction.summation == Summation::Distances)
      refuseAt(step.location, "its squared differences are added under a test, or up to a bound that depends "
                              "on the row or the column; let every pair add the same terms");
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
    return spellSlice(kernel,
                      flow.slice(flow.steps.size(), tests, code("return false ;"), {}, code("return true ;")),
                      outline.contraction);
  }

  [[nodiscard]] std::string returning(std::size_t end, const Code& value) const {
    return spellSlice(kernel, flow.slice(end, {}, {}, namesIn(value), code("return") + value + code(";")),
                      outline.contraction);
  }

  [[nodiscard]] ContractionOperand operandOf(const Code& value, const Names& lines, const Share& share,
                                             bool isLeft) const {
    ContractionOperand operand;
    if (!isMasked) operand.reaches = passes(share.reachTests);
    if (!share.termTests.empty()) operand.takes = passes(share.termTests);
    operand.isBounded = share.hasOnlyBounds;
    operand.terms = returning(outline.loopStart, termsWithin(share.bounds));

    const Code access = withoutConversions(value);
    const std::optional<Element> element = commonElementOf(access);
    const std::string& sum = outline.contraction.sumType;
    operand.type = element ? text("const {0}*", kernel.nameOf(element->type)) : sum;
    Code given = element ? addressOf(access) : Code();
    if (element && isClassRoundBits(element->type)) {
      operand.type =
          realTypeOf(element->type) == ScalarType::Half ? "const ::__half*" : "const ::__nv_bfloat16*";
      given = token("reinterpret_cast<" + operand.type + ">") + code("(") + given + code(")");
    }
    operand.value =
        element ? returning(flow.steps.size(), given)
                : spell(flow.slice(flow.steps.size(), {}, {}, namesIn(value), returningChoice(value, sum)));
    operand.isStrided = element && element->isFlat && outline.productsPerTerm == 1 &&
                        (llvm::is_contained(outline.stridedAccesses, access) || isStrided(access, lines));
    operand.isArithmetic =
        element && element->isFlat && llvm::all_of(choicesOf(access), [&](const Code& one) {
          return isArithmetic(withoutConversions(one), share.termTests);
        });
    const Code expanded = outline.nest ? withoutParts(kernel.expanded(value)) : value;
    operand.isAlongTerms =
        !hasUnitStride(expanded, lines) && (isLeft || hasUnitStride(expanded, outline.terms));
    Code array = kernel.arrayOf(value);
    if (array.empty() && outline.hasAccessors) array = kernel.accessedArrayOf(expanded);
    if (array != outline.outputArray) operand.array = spell(array);
    return operand;
  }

  [[nodiscard]] Code inTiledTerms(const Code& bound) const {
    return outline.productsPerTerm == 1 ? bound
                                        : binary(literal(text("{0}ll", outline.productsPerTerm)), "*",
                                                 kernel.converted(bound, kernel.context().LongLongTy));
  }

  /// What all that the operand chooses from are elements of.
  [[nodiscard]] std::optional<Element> commonElementOf(const Code& access) const {
    std::optional<Element> common;
    for (const Code& one : choicesOf(access)) {
      const std::optional<Element> element = kernel.elementOf(withoutConversions(one));
      if (!element || (common && !kernel.context().hasSameType(common->type, element->type)))
        return std::nullopt;
      common = {element->type, element->isFlat && (!common || common->isFlat)};
    }
    return common;
  }

  static Code addressOf(const Code& access) {
    if (choicesOf(access).size() == 1) return code("&") + withoutConversions(access);
    const Code plain = withoutParentheses(access);
    return choice(plain.operand(0), addressOf(plain.operand(1)), addressOf(plain.operand(2)));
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
