#include "analysis/kernel/influence_walk.h"

namespace approxcc {
namespace {

/// `up - 2 * mid` cancels, and an extrapolation such as `3 * now - before` does not.
constexpr double kCancellingRatio = 2.5;
/// The outer terms of a wide stencil are this much smaller than its inner ones.
constexpr double kStencilRatio = 20;

bool areWithin(double ratio, double first, double second) {
  return std::abs(first) <= ratio * std::abs(second) && std::abs(second) <= ratio * std::abs(first);
}

bool hasTerm(const Influence& value, const Share& term) {
  return llvm::any_of(value.shares, [&](const Share& share) { return share.isSameTerm(term); });
}

/// Pairs of like terms of one region, one from each side of a sum.
using Pairs = std::vector<std::pair<Share*, Share*>>;

bool cancel(const Pairs& pairs) {
  constexpr double kRounding = 1e-6;
  std::set<const Share*> terms;
  for (const auto& [first, second] : pairs) {
    if (first->opposes(*second) && areWithin(kCancellingRatio, first->factor, second->factor)) return true;
    if ((first->isDifferenced || second->isDifferenced) &&
        areWithin(kStencilRatio, first->factor, second->factor))
      return true;
    if (first->opposes(*second)) terms.insert({first, second});
  }
  // As in `east + west + north + south - 4 * centre`.
  double total = 0;
  double size = 0;
  for (const Share* term : terms) {
    total += term->factor;
    size += std::abs(term->factor);
  }
  return std::abs(total) < kRounding * size;
}

} // namespace

void InfluenceWalk::runRegion(std::size_t region, const Stmt* code) {
  TracedCall traced{.region = region};
  for (std::size_t i = 1; i < frames.size(); ++i)
    traced.path.push_back({frames[i - 1].function, frames[i].call, frames[i].function});
  openCalls.push_back({.call = trace.calls.size(), .frame = frames.size(), .firstObject = nextObject});
  trace.calls.push_back(std::move(traced));
  inputs.emplace_back();
  plainStatement(code);
  markOutputs(openCalls.back());
  openCalls.pop_back();
}

void InfluenceWalk::markOutputs(const OpenCall& open) {
  if (!state) return;
  for (const auto& [place, writer] : open.written) {
    Influence value = state->load(place);
    markOutput(value, open.call, hashOf(writer));
    state->store(place, std::move(value));
  }
}

void InfluenceWalk::markOutput(Influence& value, std::size_t call, Hash output) const {
  // The region's own branches and loops may hide from the walk what goes into an output.
  const auto values = llvm::make_second_range(inputs[call]);
  const Influence all = mixed(call, {values.begin(), values.end()});
  value.forEachPart([&](Influence& part, Hash path) {
    if (!part.targets.empty()) return;
    Way way = merged(either(part.ways(), all.ways()));
    way.calls = way.calls.with({call});
    part.setWays({way});
    part.identity = hashOf(part.identity, call);
    part.origins = part.origins.with(all.origins);
    part.hasBothSigns = false;
    part.makeVarying();
    std::erase_if(part.shares, [&](const Share& share) { return share.call == call; });
    part.shares.push_back({.call = call, .output = hashOf(output, path)});
  });
}

bool InfluenceWalk::haveNearbyInputs(std::size_t first, std::size_t second) const {
  return first == second || llvm::all_of(inputs[first], [&](const auto& input) {
           const auto other = inputs[second].find(input.first);
           return other == inputs[second].end() || areNearby(input.second, other->second);
         });
}

/// In an iteration each result goes into the next call. `f(x) - x` is then one call's change, and all that the calls make
/// of each other's results is no difference of theirs.
bool InfluenceWalk::isInputOf(const Share& share, std::size_t call) const {
  const auto isIt = [&](const Share& other) {
    return share.shape != 0 ? other.call == share.call
                            : other.isSameTerm(share) && other.weight == share.weight &&
                                  areWithin(1, other.factor, share.factor);
  };
  return llvm::any_of(llvm::make_second_range(inputs[call]), [&](const Influence& input) {
    return input.anyPart([&](const Influence& part) { return llvm::any_of(part.shares, isIt); });
  });
}

bool InfluenceWalk::mayCancel(const Share& first, const Share& second) const {
  return trace.calls[first.call].region == trace.calls[second.call].region && first.output == second.output &&
         first.shape == second.shape && areLikeWeights(first.weight, second.weight) &&
         haveNearbyInputs(first.call, second.call) && !isInputOf(first, second.call) &&
         !isInputOf(second, first.call);
}

void InfluenceWalk::findDifferences(Influence& left, Influence& right, const Expr* where,
                                    bool isAccumulating) {
  std::map<std::size_t, Pairs> byRegion;
  for (Share& first : left.shares) {
    // A term on both sides, as in a variance, has the same error on both.
    if (hasTerm(right, first)) continue;
    for (Share& second : right.shares) {
      // Adding to an array's element does not meet what was taken from its other elements.
      if (isAccumulating && first.instance != 0 && second.instance == 0) continue;
      if (!hasTerm(left, second) && mayCancel(first, second))
        byRegion[trace.calls[first.call].region].emplace_back(&first, &second);
    }
  }
  for (const Pairs& pairs : llvm::make_second_range(byRegion)) {
    if (!cancel(pairs)) continue;
    for (const auto& [first, second] : pairs)
      for (Share* share : {first, second}) {
        share->isDifferenced = true;
        noteHazard(share->call, Hazard::Difference, where->getExprLoc());
      }
  }
}

void InfluenceWalk::checkExits(const Block& block, std::size_t firstCall, const Stmt* code) {
  std::set<std::size_t> deciding;
  for (const Way& way : block.exits) {
    const auto* inLoop = std::ranges::lower_bound(way.calls, firstCall);
    if (inLoop == way.calls.end() && way.loops.contains(block.loop)) return;
    deciding.insert(inLoop, way.calls.end());
  }
  for (const std::size_t call : deciding) noteHazard(call, Hazard::Loop, code->getBeginLoc());
}

void InfluenceWalk::noteHazard(std::size_t call, Hazard hazard, SourceLocation location) {
  for (const Frame& frame : llvm::reverse(frames))
    if (frame.call && isInLibrary(context.getSourceManager(), location)) location = frame.call->getExprLoc();
  std::optional<Magnifier>& known = trace.calls[call].magnifier;
  if (!known || known->hazard < hazard) known = {hazard, location};
}

} // namespace approxcc
