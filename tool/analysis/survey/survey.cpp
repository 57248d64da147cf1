// Finds the code that is worth a pragma, in time that grows only as the source does.
//
// Every function, loop and run of statements gets a rough cost, and a count of how often it runs. Only the few whose
// product is largest become candidates, since a candidate is next analysed as a region, which takes far longer.
#include "analysis/analysis.h"
#include "analysis/survey/call_counts.h"
#include "analysis/survey/pieces.h"

#include <ranges>

namespace approxcc {
namespace {

constexpr std::size_t kMostCandidates = 48;
/// In a deep tree of calls, the callers take all those places, and may all be blocked.
constexpr std::size_t kMostByOwnWork = 12;
constexpr std::size_t kMostOfFunction = 10;
/// The statements that the analysis of all candidates may take, and the most that it spends on one.
constexpr double kMostSteps = 2e6;
constexpr double kMostStepsOfOne = 5e5;
/// A function's parts come after other functions that are nearly as dear.
constexpr double kPriorityOfParts = 0.5;

/// The same piece in all instantiations.
struct Written {
  std::vector<Piece> pieces;
  double load = 0;
  /// Without the functions that it calls.
  double ownLoad = 0;
  double calls = 0;

  [[nodiscard]] const Piece& piece() const { return pieces.front(); }
  [[nodiscard]] double priority() const { return load * (piece().isWhole() ? 1 : kPriorityOfParts); }

  [[nodiscard]] double steps() const {
    double sum = 0;
    for (const Piece& each : pieces) sum += std::min(each.steps, kMostStepsOfOne);
    return sum;
  }
};

SourceRange rangeOf(const Piece& piece) {
  return {piece.statements.front()->getBeginLoc(), piece.statements.back()->getEndLoc()};
}

class Surveyor {
public:
  Surveyor(const std::string& file, const Parsed& parsed, const Weights& weights)
      : file(file), parsed(parsed), weights(weights), marks(findMarks(parsed)),
        costs(*parsed.context, marks) {}

  Candidates run() {
    found.pragmas = parsed.pragmas.size();
    if (parsed.fileWideError) found.parseError = explainParseError(parsed, *parsed.fileWideError);
    if (found.parseError) return std::move(found);
    for (const auto& [function, count] : callCounts(parsed, marks, costs, weights)) {
      if (!isEditable(function, parsed)) continue;
      if (weights.isRelocatable) addCalleesOf(function->getBody(), found.calls[symbolOf(function)]);
      ++found.deviceFunctions;
      if (count > 0) addPiecesOf(function, count);
    }
    for (const FunctionDecl* function : parsed.callSites().functions)
      add(libraryCallsOf(function, parsed, costs), 1);
    choose();
    for (const auto& [candidate, outer] : llvm::zip_equal(found.dearest, chosen))
      candidate.inner = innerOf(*outer);
    return std::move(found);
  }

private:
  [[nodiscard]] std::string symbolOf(const FunctionDecl* function) const {
    return (function->isExternallyVisible() ? "" : file + " ") + function->getQualifiedNameAsString();
  }

  void addCalleesOf(const Stmt* code, std::set<std::string>& symbols) const {
    anyNode(code, [&](const Stmt* node) {
      if (const FunctionDecl* callee = calleeOf(node); callee && !isLibrary(callee))
        symbols.insert(symbolOf(callee));
      return false;
    });
  }

  void addPiecesOf(const FunctionDecl* function, double count) {
    std::vector<Piece> pieces = piecesOf(function, parsed, costs);
    if (function->hasAttr<CUDAGlobalAttr>())
      if (std::optional<Piece> product = asProduct(function, parsed, costs)) {
        // More braces could hide the product from its analysis.
        if (!product->obstacle) pieces.clear();
        pieces.push_back(*std::move(product));
      }
    add(std::move(pieces), count);
  }

  void add(std::vector<Piece> pieces, double count) {
    for (Piece& piece : pieces) {
      const SourceRange range = rangeOf(piece);
      Written& same = written[{range.getBegin(), range.getEnd()}];
      same.calls += count * piece.times;
      same.load += count * piece.times * weights.costOf(piece.work);
      same.ownLoad += count * piece.times * ownCostOf(piece);
      same.pieces.push_back(std::move(piece));
    }
  }

  double ownCostOf(const Piece& piece) {
    double cost = weights.costOf(piece.work);
    for (const Stmt* statement : piece.statements)
      costs.forEachCall(statement, 1, [&](const FunctionDecl* callee, double times) {
        if (isEditable(callee, parsed)) cost -= times * weights.costOf(costs.of(callee).work);
      });
    return std::max(cost, 0.0);
  }

  void choose() {
    std::vector<const Written*> all;
    for (const Written& each : llvm::make_second_range(written)) all.push_back(&each);
    std::ranges::stable_sort(all, std::greater(), &Written::priority);
    for (const Written* each : all) {
      taken.try_emplace(patternOf(each->piece().function));
      if (chosen.size() < kMostCandidates) consider(*each, kMostSteps);
    }
    std::ranges::stable_sort(all, std::greater(), &Written::ownLoad);
    for (const Written* each : all | std::views::take(kMostByOwnWork))
      if (!llvm::is_contained(chosen, each)) consider(*each, kMostSteps + kMostStepsOfOne);
    found.functionsLeftOut = llvm::count(llvm::make_second_range(taken), 0U);
  }

  void consider(const Written& each, double mostSteps) {
    std::size_t& ofFunction = taken[patternOf(each.piece().function)];
    if (ofFunction == kMostOfFunction || (steps + each.steps() > mostSteps && !chosen.empty())) return;
    CodeCandidate candidate = describe(each);
    if (llvm::any_of(found.dearest, [&](const CodeCandidate& other) { return clash(candidate, other); }))
      return;
    ++ofFunction;
    steps += candidate.obstacle ? 0 : each.steps();
    chosen.push_back(&each);
    found.dearest.push_back(std::move(candidate));
  }

  [[nodiscard]] CodeCandidate describe(const Written& each) const {
    const Piece& piece = each.piece();
    const FunctionDecl* named = wholeOf(piece.function).namedFunction();
    const bool isOfFunctor = named && named->getOverloadedOperator() == OO_Call &&
                             cast<CXXMethodDecl>(named)->getParent()->getIdentifier();
    const NamedDecl* namesake = named;
    if (isOfFunctor) namesake = cast<CXXMethodDecl>(named)->getParent();
    CodeCandidate candidate{.kind = piece.kind,
                            .function = namesake ? namesake->getNameAsString() : "lambda",
                            .isOfFunctor = isOfFunctor,
                            .obstacle = piece.obstacle,
                            .cost = each.load / each.calls,
                            .load = each.load};
    place(candidate, piece, parsed);
    if (weights.isRelocatable) {
      candidate.symbol = symbolOf(piece.function);
      for (const Stmt* statement : piece.statements) addCalleesOf(statement, candidate.callees);
    }
    if (piece.function->hasAttr<CUDAGlobalAttr>())
      for (const ParmVarDecl* parameter : piece.function->parameters())
        if (!parameter->getType()->isPointerType())
          candidate.uniforms.push_back(parameter->getNameAsString());
    return candidate;
  }

  std::vector<std::size_t> innerOf(const Written& outer) {
    llvm::DenseSet<const FunctionDecl*> called;
    for (const Piece& piece : outer.pieces)
      for (const Stmt* statement : piece.statements) addCallees(statement, costs, called);
    const SourceRange range = rangeOf(outer.piece());
    const auto isInside = [&](const Piece& piece) {
      return called.contains(piece.function) ||
             (isWithin(parsed.sources(), rangeOf(piece).getBegin(), range) &&
              isWithin(parsed.sources(), rangeOf(piece).getEnd(), range));
    };
    std::vector<std::size_t> inner;
    for (const auto& [index, other] : llvm::enumerate(chosen))
      if (other != &outer && llvm::any_of(other->pieces, isInside)) inner.push_back(index);
    return inner;
  }

  const std::string& file;
  const Parsed& parsed;
  const Weights& weights;
  const Marks marks;
  RoughCosts costs;
  std::map<std::pair<SourceLocation, SourceLocation>, Written> written;
  std::vector<const Written*> chosen;
  /// Of the chosen: how many each function has, and what their analysis takes.
  llvm::DenseMap<const FunctionDecl*, std::size_t> taken;
  double steps = 0;
  Candidates found;
};

} // namespace

Candidates findCandidates(const ParseRequest& request, const Weights& weights) {
  std::optional<Candidates> found;
  Reading reading;
  for (int round = 0; !found; ++round)
    parse(request, Reading(reading), [&](const Parsed& parsed) {
      Repairs missing = findRepairs(parsed);
      if (round < kMostRepairRounds && !std::ranges::includes(reading.repairs, missing))
        reading.repairs.merge(missing);
      else
        found = Surveyor(request.file, parsed, weights).run();
    });
  return *std::move(found);
}

} // namespace approxcc
