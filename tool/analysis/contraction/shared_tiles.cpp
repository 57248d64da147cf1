#include "analysis/contraction/shared_tiles.h"

#include "analysis/contraction/index_algebra.h"
#include "analysis/contraction/tile_round.h"

#include <ranges>

namespace approxcc::contraction {
namespace {

const std::string kTermName = "approxcc_term";

/// What tells the threads of a block apart, each with the number of its values.
std::map<std::string, Code> blockIndicesOf(const KernelCode& kernel, const FlatIndex* flat) {
  std::map<std::string, Code> extents;
  for (const std::string coordinate : {"threadIdx.x", "threadIdx.y", "threadIdx.z"})
    if (!flat || !flat->coordinates.contains(coordinate))
      extents[coordinate] = named(launchShapeOf(coordinate));
    else if (flat->coordinates.size() == 1)
      for (const Index& digit : flat->digits) extents[*digit.names.begin()] = digit.extent;
    else
      refuseTiles(kernel, nullptr, "its rows and columns are no tiles of a block's threads");
  return extents;
}

bool namesShared(const Stmt* code) {
  return anyNode(code, [](const Stmt* node) { return isShared(variableNamedBy(node)); });
}

bool isZero(const Code& value) {
  const Code plain = withoutConversions(value);
  if (plain.kind == Kind::Cast || isCallOf(plain, "__float2half") || isCallOf(plain, "__float2bfloat16"))
    return isZero(plain.operands().back());
  return plain.kind == Kind::Literal && plain.token.find_first_not_of("0.fF") == std::string::npos;
}

struct TileFollower {
  const KernelCode& kernel;
  Term& term;
  Outline& outline;
  const std::map<std::string, Code> blockExtents;
  const Names blockIndices{std::views::keys(blockExtents).begin(), std::views::keys(blockExtents).end()};
  const Stmt* statement = term.reduction.accumulations.front().statement;
  Flow& flow = outline.flow;
  TileRound round;
  /// A term that fails one of them adds nothing.
  std::vector<Test> tests;

  Code run() {
    followPathToLoops(kernel, term.reduction, outline);
    checkSurroundings();
    round = readRound(kernel, term.reduction);
    if (intersect(flow.factsOf(round.count).indices, blockIndices))
      refuseTiles(kernel, term.reduction.nest, "the threads of a block differ in their number of tiles");
    for (const Test& test : round.tests) tests.push_back({checked(test.condition), test.isNegated});
    const bool isOneProduct = term.isOneProduct();
    for (Expansion& addend : term.addends)
      for (Product& product : addend.products)
        for (Factor& factor : product.factors) resolve(factor, isOneProduct);
    return addSteps();
  }

  void checkSurroundings() const {
    const Stmt* nest = term.reduction.nest;
    forEachNode(kernel.body(), [&](const Stmt* node) {
      if (isa<DeclRefExpr>(node) && namesShared(node) && !contains(nest, node))
        refuseTiles(kernel, node, "does so outside its loop over tiles too");
    });
    for (const Step& step : flow.steps)
      if (step.test && intersect(step.facts.indices, blockIndices))
        refuseAt(step.location,
                 "it uses shared memory, and some threads leave before they fill their share of it; test the "
                 "bounds where the tiles are filled and where the sum is stored");
    if (!term.reduction.variable)
      kernel.refuse(
          statement,
          "it adds its tiles' products to memory; add up in a variable, and store that after the loop");
  }

  void resolve(Factor& factor, bool isOfOnlyProduct) {
    const bool isElement = isTileElement(withoutConversions(round.withValues(factor.code)));
    factor.code = resolved(factor.code);
    if (isElement && isOfOnlyProduct) factor.code = parenthesised(withoutPadding(factor.code));
    if (isStrided(withoutConversions(factor.code)))
      outline.stridedAccesses.push_back(withoutConversions(inTerms(factor.code)));
    factor.code = inTerms(factor.code);
    if (!factor.difference) return;
    for (Code* side : {&factor.difference->minuend, &factor.difference->subtrahend})
      *side = inTerms(resolved(*side));
  }

  [[nodiscard]] bool isTileElement(const Code& piece) const {
    const std::optional<Subscripted> element =
        piece.kind == Kind::Subscript ? asSubscripted(piece) : std::nullopt;
    return element && round.tiles.contains(element->base.token);
  }

  Code resolved(const Code& piece) {
    return checked(substituted(round.withValues(piece), [&](const Code& node) {
      return isTileElement(node) ? std::optional(contentsOf(*asSubscripted(node))) : std::nullopt;
    }));
  }

  [[nodiscard]] Code checked(const Code& piece) const {
    for (const std::string& name : namesIn(piece)) {
      if (name == kUnknownName) refuseTiles(kernel, statement, "carries a value from one round to the next");
      const std::vector<const NamedDecl*> outer = kernel.outerDeclarations(name);
      if (isShared(kernel.variable(name) || outer.empty() ? kernel.variable(name)
                                                          : dyn_cast<VarDecl>(outer.front())))
        refuseTiles(kernel, statement,
                    text("'{0}' is no tile that each round fills from global memory", name));
    }
    return piece;
  }

  [[nodiscard]] Polynomial offsetIn(const StagedTile& tile, llvm::ArrayRef<Code> subscripts) const {
    Polynomial offset;
    QualType type = tile.array->getType();
    for (const Code& subscript : subscripts) {
      const ConstantArrayType* array = kernel.context().getAsConstantArrayType(type);
      if (!array) refuseTiles(kernel, tile.store, "its tiles are no arrays of a fixed size");
      offset = offset * static_cast<double>(array->getZExtSize()) + polynomialOf(kernel, subscript);
      type = array->getElementType();
    }
    return offset;
  }

  /// What each coordinate of the thread that stores the element is, for the thread that reads it.
  std::map<std::string, std::string> storerOf(const StagedTile& tile, llvm::ArrayRef<Code> subscripts) {
    const Polynomial stored = offsetIn(tile, tile.subscripts), read = offsetIn(tile, subscripts);
    std::map<std::string, std::string> storer;
    std::map<double, std::string> byStride;
    Polynomial matched = stored, rest = stored;
    for (const std::string& own : blockIndices)
      for (const std::string& other :
           llvm::concat<const std::string>(blockIndices, llvm::ArrayRef(kStepName))) {
        const std::optional<double> stride = stored.factorOf(own).constant();
        if (!(stride > 0) || read.factorOf(other) != *stride || !byStride.emplace(*stride, own).second)
          continue;
        storer[own] = other;
        rest = rest - Polynomial::symbol(own) * *stride;
        matched = matched + (Polynomial::symbol(other) - Polynomial::symbol(own)) * *stride;
      }
    if (matched != read || !rest.constant())
      refuseTiles(kernel, tile.store,
                  text("'{0}' is not filled at the thread's indices, and read at those and the inner loop's",
                       tile.array->getName()));
    for (const auto& [own, other] : storer)
      if (own != other)
        addMismatch(blockExtents.at(own) + code("!=") +
                    (other == kStepName ? literal(std::to_string(round.depth)) : blockExtents.at(other)));
    // In a larger block, two threads would store one element.
    for (const auto& [faster, slower] : llvm::zip(byStride, llvm::drop_begin(byStride)))
      addMismatch(blockExtents.at(faster.second) +
                  code(text("> {0}", static_cast<std::int64_t>(slower.first / faster.first))));
    return storer;
  }

  void addMismatch(const Code& mismatch) {
    if (!llvm::is_contained(outline.mismatches, mismatch)) outline.mismatches.push_back(mismatch);
  }

  Code contentsOf(const Subscripted& element) {
    const StagedTile& tile = round.tiles.at(element.base.token);
    if (tile.value.empty())
      refuseTiles(kernel, tile.store,
                  text("some threads leave their element of '{0}' as it was, and store no zero there",
                       tile.array->getName()));
    const std::map<std::string, std::string> storer = storerOf(tile, element.subscripts);
    const auto differs = [&](const Code& piece) {
      return llvm::any_of(flow.factsOf(piece).indices, [&](const std::string& index) {
        return blockIndices.contains(index) && (!storer.contains(index) || storer.at(index) != index);
      });
    };
    const Code value = safelyExpanded(
        kernel, tile.value, [&](const VarDecl* local) { return differs(named(local->getNameAsString())); });
    return substituted(value, [&](const Code& node) -> std::optional<Code> {
      if (node.kind != Kind::Name || !differs(node)) return std::nullopt;
      if (kernel.variable(node.token))
        kernel.refuse(
            tile.store,
            "what it stores in '{0}' depends on '{1}', which cannot be followed to the thread's indices; "
            "write the expression of '{1}' in its place",
            tile.array->getName(), node.token);
      if (!storer.contains(node.token))
        refuseTiles(kernel, tile.store,
                    text("what it stores in '{0}' depends on '{1}', which the element's place does not give",
                         tile.array->getName(), node.token));
      return named(storer.at(node.token));
    });
  }

  /// `inside ? element : 0` is the element, with a test.
  Code withoutPadding(const Code& value) {
    const Code plain = withoutConversions(value);
    if (plain.kind != Kind::Choice || isZero(plain.operand(1)) == isZero(plain.operand(2))) return value;
    const bool isNegated = isZero(plain.operand(1));
    llvm::append_range(tests, conjunctsOf(plain.operand(0), isNegated));
    return withoutPadding(plain.operand(isNegated ? 2 : 1));
  }

  [[nodiscard]] Code inTerms(const Code& piece) const {
    return substituted(piece, [&](const Code& node) -> std::optional<Code> {
      if (!node.isName(kRoundName) && !node.isName(kStepName)) return std::nullopt;
      return parenthesised(binary(kernel.converted(named(kTermName), kernel.context().UnsignedIntTy),
                                  node.isName(kRoundName) ? "/" : "%", literal(std::to_string(round.depth))));
    });
  }

  /// Whether each term's element lies the same distance after the last one's, across the rounds too.
  [[nodiscard]] bool isStrided(const Code& access) const {
    const std::optional<Subscripted> element = asSubscripted(access);
    if (!element || element->subscripts.size() != 1) return false;
    bool isLinear = true;
    const Polynomial address =
        polynomialOf(kernel, binary(element->base, "+", element->subscripts.front()), [&](const Code& part) {
          isLinear &= part.isLeaf() || !intersect(namesIn(part), {kRoundName, kStepName});
          const bool varies =
              intersect(namesIn(part), {kRoundName, kStepName}) || !flow.factsOf(part).indices.empty();
          return Polynomial::symbol((varies ? "%" : "") + spell(part));
        });
    const Polynomial stride = address.factorOf("%" + kStepName);
    return isLinear && stride.isUniform() &&
           address.factorOf("%" + kRoundName) == stride * static_cast<double>(round.depth);
  }

  /// `t * 16 + tx < K` bounds the terms.
  [[nodiscard]] Code asTestOfTerm(Code condition) const {
    const Polynomial number =
        Polynomial::symbol(kRoundName) * static_cast<double>(round.depth) + Polynomial::symbol(kStepName);
    if (condition.kind == Kind::Binary && isOneOf(condition.op(), "< <= > >="))
      for (Code* side : {&condition.parts.front(), &condition.parts.back()})
        if (polynomialOf(kernel, *side) == number) *side = named(kTermName);
    return inTerms(condition);
  }

  /// A test that no term changes, and that cannot fault, decides once whether a line adds anything.
  Code addSteps() {
    const Location location = kernel.locationOf(term.reduction.nest);
    const auto ofTerms = std::ranges::stable_partition(tests, [&](const Test& test) {
      return !intersect(namesIn(test.condition), {kRoundName, kStepName}) && !readsMemory(test.condition);
    });
    std::vector<Code> conditions = {binary(round.count, ">", literal("0"))};
    for (const Test& test : llvm::make_range(tests.begin(), ofTerms.begin())) {
      flow.addTests(test.condition, test.isNegated, location);
      conditions.push_back(code(test.isNegated ? "!" : "") + parenthesised(test.condition));
    }
    outline.loopStart = flow.steps.size();
    outline.terms = {kTermName};
    outline.termLabel = text("tiles of {0}", round.depth);
    flow.add(declaring("const int", kTermName, token("approxcc_at.term")));
    flow.markIndex(kTermName);
    outline.loopBounds = {flow.steps.size(), flow.steps.size() + 1};
    flow.addTests(binary(named(kTermName), ">=", literal("0")), false, location);
    flow.addTests(
        binary(named(kTermName), "<", binary(round.count, "*", literal(std::to_string(round.depth)))), false,
        location);
    for (const Test& test : ofTerms) flow.addTests(asTestOfTerm(test.condition), test.isNegated, location);
    return joined(conditions, "&&");
  }
};

} // namespace

bool readsSharedTiles(const Term& term) { return llvm::any_of(term.reduction.tail, namesShared); }

Code followTiles(const KernelCode& kernel, const FlatIndex* flat, Term& term, Outline& outline) {
  return TileFollower{kernel, term, outline, blockIndicesOf(kernel, flat)}.run();
}

} // namespace approxcc::contraction
