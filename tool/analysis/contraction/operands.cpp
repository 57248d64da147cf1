#include "analysis/contraction/term.h"

#include "analysis/contraction/complex_types.h"
#include "analysis/contraction/epilogue.h"

namespace approxcc::contraction {
namespace {

constexpr const char* kProductName = "approxcc_product";

/// `name == 0 ? values[0] : name == 1 ? values[1] : values[2]`.
Code chosenBy(const char* name, llvm::ArrayRef<Code> values, std::size_t first = 0) {
  if (first + 1 == values.size()) return values.back();
  const auto arm = [](const Code& value) {
    return value.kind == Kind::Choice ? parenthesised(value) : value;
  };
  return choice(binary(named(name), "==", literal(std::to_string(first))), arm(values[first]),
                chosenBy(name, values, first + 1));
}

/// The products that share a left operand are one: what multiplies that in each sum.
struct SharedLeft {
  Code left;
  Parts rights;
};

struct OperandFinder {
  const KernelCode& kernel;
  Term term;
  Outline& outline;
  const Stmt* statement = term.reduction.accumulations.front().statement;

  Code run() {
    const Code scale = term.reduction.isPair ? Code() : takeCommonFactors();
    if (!findSides()) findDistances();
    if (term.reduction.isPair) outline.contraction.summation = Summation::Pairs;
    return additions(scale);
  }

  /// A factor that all products have and the loop does not change multiplies the whole sum instead.
  Code takeCommonFactors() {
    std::vector<Product>& products = term.addends.front().products;
    Code scale;
    for (const Factor& common : std::vector(products.front().factors)) {
      const auto isSame = [&](const Factor& other) { return other.code == common.code; };
      if (common.varies || !llvm::all_of(products, [&](const Product& product) {
            return llvm::any_of(product.factors, isSame);
          }))
        continue;
      for (Product& product : products) product.factors.erase(llvm::find_if(product.factors, isSame));
      scale += code("*") + common.code;
    }
    if (llvm::none_of(products, [](const Product& product) { return !product.isNegated; })) {
      term.addends.front() = -term.addends.front();
      scale += code("* - 1");
    }
    return scale;
  }

  /// Some product shows the rows and the columns, which all others must then keep apart.
  bool findSides() {
    const Code output = withoutParts(kernel.expanded(outline.output));
    return llvm::any_of(term.addends.front().products, [&](const Product& product) {
      const auto factors = llvm::map_to_vector<0>(product.factors, std::mem_fn(&Factor::code));
      const std::optional<Sides> sides =
          chooseSides(kernel, outline.flow, {factors.begin(), factors.end()}, outline.terms, output);
      // A real operand of a complex product must be on the left, which both parts share.
      return sides && (partInto(sides->rows, sides->columns) || partInto(sides->columns, sides->rows));
    });
  }

  bool partInto(const Names& rows, const Names& columns) {
    std::vector<SharedLeft> groups;
    for (const auto& [part, addend] : llvm::enumerate(term.addends))
      for (const Product& product : addend.products) {
        Product left, right{.isNegated = product.isNegated};
        for (const Factor& factor : product.factors) {
          const Names indices = outline.flow.factsOf(factor.code).indices;
          if (intersect(indices, rows) && intersect(indices, columns)) return false;
          (intersect(indices, rows) ? left : right).factors.push_back(factor);
        }
        auto group = llvm::find_if(
            groups, [&](const SharedLeft& other) { return other.left == codeOf(left) && !isDistance(); });
        if (group == groups.end()) group = groups.insert(group, {codeOf(left), Parts(term.addends.size())});
        group->rights[part].products.push_back(right);
      }
    return setSides(groups);
  }

  bool setSides(llvm::ArrayRef<SharedLeft> groups) {
    std::vector<Code> lefts, rights;
    for (const SharedLeft& group : groups) {
      std::vector<Code> ofParts;
      for (const Expansion& right : group.rights) {
        // A zero would spread the left operand's infinities to a sum that has none.
        if (right.products.empty()) return false;
        ofParts.push_back(withoutParentheses(right.asFactor().code));
      }
      lefts.push_back(withoutParentheses(group.left));
      rights.push_back(chosenBy(kPartName, ofParts));
    }
    Sides sides{chosenBy(kProductName, lefts), chosenBy(kProductName, rights)};
    const Names left = outline.flow.factsOf(sides.left).indices,
                right = outline.flow.factsOf(sides.right).indices;
    sides.rows = llvm::set_difference(llvm::set_difference(left, right), outline.terms);
    sides.columns = llvm::set_difference(llvm::set_difference(right, left), outline.terms);
    // A batch along the threads is a flattened index that has yet to be parted.
    if (sides.rows.empty() || sides.columns.empty() ||
        (left.contains("threadIdx.x") && right.contains("threadIdx.x")))
      return false;
    outline.sides = sides;
    outline.productsPerTerm = groups.size();
    return true;
  }

  [[nodiscard]] bool isDistance() const { return outline.contraction.summation == Summation::Distances; }

  void findDistances() {
    for (Product& product : term.addends.front().products) {
      const std::vector<Factor>& factors = product.factors;
      if (term.reduction.isPair || product.isNegated || factors.size() != 2 || !factors[0].difference ||
          factors[0].code != factors[1].code)
        refuseSides();
      const Difference difference = *factors[0].difference;
      if (difference.isDouble && realTypeOf(term.type) != ScalarType::Double)
        kernel.refuse(statement, kSubtractsDoubles);
      product.factors = {{difference.minuend}, {difference.subtrahend}};
    }
    outline.contraction.summation = Summation::Distances;
    const auto hasBothSides = [&](const Product& product) {
      const auto isLeft = [&](const Factor& factor) {
        return intersect(outline.flow.factsOf(factor.code).indices, outline.sides.rows);
      };
      return llvm::count_if(product.factors, isLeft) == 1;
    };
    if (!findSides() || !llvm::all_of(term.addends.front().products, hasBothSides)) refuseSides();
  }

  [[noreturn]] void refuseSides() const {
    kernel.refuse(statement,
                  term.reduction.isPair
                      ? "its loop makes a second sum, and the two are not the parts of a complex product of "
                        "two matrices; give each sum a kernel of its own"
                      : "its term is neither a sum of products nor one of squared differences, each of an "
                        "operand that depends on the row and one that depends on the column; move any weight "
                        "into the operands, and give the row and the column a thread or block index each");
  }

  [[nodiscard]] Code additions(const Code& scale) const {
    if (!term.reduction.isPair) return code("+= approxcc_sum") + scale;
    Code all;
    std::size_t part = 0;
    const auto next = [&] { return code(part++ == 0 ? "approxcc_sum . first" : "approxcc_sum . second"); };
    for (const Accumulation& accumulation : term.reduction.accumulations) {
      const Code& sum = kernel.codeOf(accumulation.target);
      const QualType type = accumulation.target->getType();
      if (!ownerOf(accumulation.target))
        kernel.refuse(
            accumulation.statement,
            "it adds up a complex sum in memory; add up in a variable, and store that after the loop");
      if (isLibraryComplex(type))
        all += sum + code("+=") + token(kernel.nameOf(type)) +
               code("( approxcc_sum . first , approxcc_sum . second ) ;");
      else if (partTypeOf(type).isNull())
        all += sum + code("+=") + next() + code(";");
      else
        for (const unsigned own : {0U, 1U}) all += partOf(sum, type, own) + code("+=") + next() + code(";");
    }
    return all;
  }
};

Step takingDigit(const char* name, std::size_t radix, const char* role) {
  return {.code = declaring("const int", name,
                            token(text("::approxcc::matrix::takeDigit<{0}>(approxcc_at.{1})", radix, role)))
                      .code,
          .defines = {kEverything}};
}

} // namespace

Code addOperands(const KernelCode& kernel, Term term, Outline& outline) {
  return OperandFinder{kernel, std::move(term), outline}.run();
}

std::vector<Step> choiceSteps(const Outline& outline) {
  std::vector<Step> steps;
  if (outline.productsPerTerm > 1)
    steps.push_back(takingDigit(kProductName, outline.productsPerTerm, "term"));
  if (outline.contraction.summation == Summation::Pairs) steps.push_back(takingDigit(kPartName, 2, "column"));
  return steps;
}

std::vector<Code> choicesOf(const Code& operand) {
  const Code plain = withoutParentheses(operand);
  if (plain.kind != Kind::Choice || !intersect(namesIn(plain.operand(0)), {kProductName, kPartName}))
    return {operand};
  std::vector<Code> choices = choicesOf(plain.operand(1));
  llvm::append_range(choices, choicesOf(plain.operand(2)));
  return choices;
}

Code returningChoice(const Code& operand, const std::string& type) {
  std::vector<Code> loads;
  Code declarations;
  const Code value = substituted(operand, [&](const Code& node) -> std::optional<Code> {
    // The kernel evaluates all that lies below these in every term.
    const bool isArithmetic = isSum(node) || node.is(Kind::Binary, "*") || node.is(Kind::Prefix, "-");
    if (isArithmetic || node.kind == Kind::Parentheses || choicesOf(node).size() > 1) return std::nullopt;
    if (node.kind == Kind::Syntax || !readsMemory(node) || choicesOf(operand).size() == 1) return node;
    const std::string name = text("approxcc_loaded{0}", llvm::find(loads, node) - loads.begin());
    if (!llvm::is_contained(loads, node))
      loads.push_back(node), declarations += declaring("const auto", name, node).code;
    return named(name);
  });
  return declarations + code("return") + token("static_cast<" + type + ">") + code("(") + value + code(") ;");
}

} // namespace approxcc::contraction
