#include "analysis/kernel/influence.h"

#include <bit>

namespace approxcc {
namespace {

/// The origin of a value that is made of constants alone, but varies. No hash is even.
constexpr Hash kCounted = 2;
constexpr std::size_t kMostWays = 16;
constexpr std::size_t kMostShares = 64;
/// A value with so many origins may have any other too.
constexpr std::size_t kMostOrigins = 128;
/// Two constants are nearby within this share of the larger, or within this distance.
constexpr double kNearbyShare = 0.1;
constexpr double kNearbyDistance = 0.01;

Hashes united(const Hashes& first, const Hashes& second) { return first.with(second, kMostOrigins); }

Way united(const Way& first, const Way& second) {
  return {first.calls.with(second.calls), first.loops.with(second.loops)};
}

bool areNested(const Hashes& first, const Hashes& second) {
  return std::max(first.size(), second.size()) >= kMostOrigins || std::ranges::includes(first, second) ||
         std::ranges::includes(second, first);
}

void dropOldest(std::vector<Share>& shares) {
  if (shares.size() <= kMostShares) return;
  std::ranges::stable_sort(shares, std::greater(), &Share::call);
  shares.resize(kMostShares);
}

void addAlternative(std::vector<Share>& shares, const Share& added) {
  const auto known = llvm::find_if(
      shares, [&](const Share& share) { return share.isSameTerm(added) && !share.opposes(added); });
  if (known == shares.end())
    shares.push_back(added);
  else
    known->isDifferenced |= added.isDifferenced;
}

/// What any operation on the two has, whatever it does to their shares.
Influence combined(Hash operation, const Influence& left, const Influence& right) {
  Influence result{.identity = hashOf(operation, left.identity, right.identity),
                   .origins = united(left.origins, right.origins)};
  result.leading = result.origins;
  result.setWays(both(left.ways(), right.ways()));
  return result;
}

void addScaledShares(Influence& product, const Influence& value, const Influence& multiplier) {
  for (Share share : value.shares) {
    share.factor *= multiplier.scale.value_or(1);
    share.weight = united(share.weight, multiplier.origins);
    product.shares.push_back(share);
    if (!multiplier.hasBothSigns) continue;
    share.factor = -share.factor;
    product.shares.push_back(share);
  }
}

bool shareACall(const Influence& left, const Influence& right) {
  return llvm::any_of(left.shares, [&](const Share& share) {
    return llvm::any_of(right.shares, [&](const Share& other) { return other.call == share.call; });
  });
}

/// A part that was not set on its own.
Influence impliedPart(const Influence& whole, const PartKey& key) {
  if (whole.identity == 0) return {};
  if (whole.isConstant()) return Influence::constant(*whole.scale);
  const Hash name = key.kind == PartKey::Kind::UnknownIndex ? 0 : hashOf(key.kind, key.value);
  Influence part{.identity = hashOf(whole.identity, key.kind, key.value),
                 .scale = whole.scale,
                 .shares = whole.shares,
                 .toHold = whole.toHold,
                 .toFail = whole.toFail};
  std::vector<Hash> origins;
  origins.reserve(whole.origins.size());
  for (const Hash origin : whole.origins) origins.push_back(hashOf(origin, name));
  part.leading = part.origins = Hashes(std::move(origins));
  for (Share& share : part.shares) share.output = hashOf(share.output, name);
  return part;
}

bool areNearbyNumbers(const Influence& first, const Influence& second) {
  if (first.identity == second.identity || first.identity == 0 || second.identity == 0) return true;
  if (first.scale && second.scale && first.origins == second.origins) {
    const double distance = std::abs(*first.scale - *second.scale);
    return distance <= kNearbyShare * std::max(std::abs(*first.scale), std::abs(*second.scale)) ||
           (first.isConstant() && distance <= kNearbyDistance);
  }
  if (first.origins.empty() || second.origins.empty())
    return std::ranges::includes(Hashes{kCounted}, united(first.origins, second.origins));
  return areNested(first.origins, second.origins) || first.leading == second.leading;
}

} // namespace

Ways either(const Ways& first, const Ways& second) {
  Ways all = first.with(second);
  if (all.size() <= kMostWays) return all;
  // Those that need no call may bound a loop, so they stay apart from the others.
  Way free;
  Way needing;
  for (const Way& way : all) {
    Way& kind = way.calls.empty() ? free : needing;
    kind = united(kind, way);
  }
  return {free, needing};
}

Ways both(const Ways& first, const Ways& second) {
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  std::vector<Way> ways;
  ways.reserve(first.size() * second.size());
  for (const Way& one : first)
    for (const Way& other : second) ways.push_back(united(one, other));
  return either(Ways(std::move(ways)), {});
}

Way merged(const Ways& ways) {
  Way all;
  for (const Way& way : ways) all = united(all, way);
  return all;
}

Influence Influence::constant(double value) {
  return {.identity = hashOf(std::bit_cast<Hash>(value)), .scale = value};
}

Influence Influence::unknown(Hash origin) {
  return {.identity = hashOf(origin), .origins = {origin}, .leading = {origin}, .scale = 1};
}

void Influence::makeVarying() {
  scale.reset();
  if (origins.empty()) origins = leading = {kCounted};
}

void Influence::forEachPart(llvm::function_ref<void(Influence&, Hash)> visit, Hash path) {
  if (identity != 0) visit(*this, path);
  for (auto& [key, part] : parts) part.forEachPart(visit, hashOf(path, key.kind, key.value));
}

Influence join(Influence first, const Influence& second) {
  if (first.isBlank() || second.isBlank()) return first.isBlank() ? second : first;
  for (auto& [key, part] : first.parts)
    if (!second.parts.contains(key)) part = join(std::move(part), impliedPart(second, key));
  for (const auto& [key, part] : second.parts) {
    const auto [own, isNew] = first.parts.try_emplace(key);
    own->second = join(isNew ? impliedPart(first, key) : std::move(own->second), part);
  }
  if (second.identity == 0) return first;
  first.hasBothSigns |=
      second.hasBothSigns || (first.isConstant() && second.isConstant() && *first.scale * *second.scale < 0);
  if (first.identity != second.identity) {
    const bool isAlike = first.scale == second.scale && first.origins == second.origins;
    first.identity = hashOf(first.identity, second.identity);
    first.origins = united(first.origins, second.origins);
    first.leading = united(first.leading, second.leading);
    if (!isAlike) first.makeVarying();
  }
  for (const Share& share : second.shares) addAlternative(first.shares, share);
  dropOldest(first.shares);
  first.toHold = either(first.toHold, second.toHold);
  first.toFail = either(first.toFail, second.toFail);
  first.targets.insert(second.targets.begin(), second.targets.end());
  if (!first.function) first.function = second.function;
  return first;
}

Influence negated(const Influence& value) { return productOf(value, Influence::constant(-1)); }

Influence sumOf(const Influence& left, const Influence& right) {
  Influence sum = combined('+', left, right);
  if (left.isConstant() && right.isConstant()) {
    sum.scale = *left.scale + *right.scale;
    sum.identity = Influence::constant(*sum.scale).identity;
  }
  sum.leading = left.leading.empty() ? right.leading : left.leading;
  sum.shares = left.shares;
  std::vector<Share> others;
  for (const Share& added : right.shares) {
    const auto known = llvm::find_if(sum.shares, [&](const Share& share) { return share.isSameTerm(added); });
    if (known == sum.shares.end())
      others.push_back(added);
    else if (known->weight == added.weight)
      known->factor += added.factor;
  }
  // A term can cancel itself, as in a compensated sum.
  std::erase_if(sum.shares, [](const Share& share) { return share.factor == 0; });
  llvm::append_range(sum.shares, others);
  dropOldest(sum.shares);
  return sum;
}

Influence productOf(const Influence& left, const Influence& right) {
  if (shareACall(left, right)) return mixed('*', {left, right});
  Influence product = combined('*', left, right);
  if (left.scale && right.scale && (left.isConstant() || right.isConstant()))
    product.scale = *left.scale * *right.scale;
  if (product.isConstant()) product.identity = Influence::constant(*product.scale).identity;
  if (left.isConstant() || right.isConstant()) product.leading = united(left.leading, right.leading);
  product.hasBothSigns = left.hasBothSigns || right.hasBothSigns;
  addScaledShares(product, left, right);
  addScaledShares(product, right, left);
  dropOldest(product.shares);
  return product;
}

Influence reciprocalOf(const Influence& value) {
  Influence reciprocal = mixed('/', {value});
  if (value.isConstant() && *value.scale != 0) reciprocal.scale = 1 / *value.scale;
  return reciprocal;
}

Influence mixed(Hash operation, std::vector<Influence> operands) {
  Influence result{.identity = hashOf(operation)};
  std::map<std::tuple<std::size_t, Hash, Hash>, Hash> shapes;
  Ways ways;
  for (Influence& operand : operands)
    operand.forEachPart([&](const Influence& part, Hash /*path*/) {
      result.identity = hashOf(result.identity, part.identity);
      result.origins = united(result.origins, part.origins);
      ways = both(ways, part.ways());
      for (const Share& share : part.shares) {
        Hash& shape = shapes[{share.call, share.output, share.instance}];
        shape = hashOf(shape, operation, share.shape, share.factor < 0);
      }
    });
  result.leading = result.origins;
  result.setWays(ways);
  for (const auto& [source, shape] : shapes)
    result.shares.push_back({std::get<0>(source), std::get<1>(source), std::get<2>(source), shape});
  dropOldest(result.shares);
  return result;
}

Influence partOf(const Influence& whole, const PartKey& key) {
  using enum PartKey::Kind;
  if (const auto own = whole.parts.find(key); own != whole.parts.end()) return own->second;
  Influence part = impliedPart(whole, key);
  if (key.kind == Field) return part;
  for (const auto& [other, element] : whole.parts)
    if (other.kind == UnknownIndex || (other.kind == Index && key.kind == UnknownIndex))
      part = join(std::move(part), otherInstanceOf(element, hashOf(key.kind, key.value)));
  return part;
}

bool Influence::anyPart(llvm::function_ref<bool(const Influence&)> holds) const {
  return holds(*this) || llvm::any_of(llvm::make_second_range(parts),
                                      [&](const Influence& part) { return part.anyPart(holds); });
}

Influence otherInstanceOf(Influence value, Hash instance) {
  value.forEachPart([&](Influence& part, Hash /*path*/) {
    if (!part.isConstant()) part.identity = hashOf(part.identity, instance);
    for (Share& share : part.shares) share.instance = instance;
  });
  return value;
}

bool areNearby(const Influence& first, const Influence& second) {
  const auto hasNearbyParts = [&](const Influence& whole) {
    return llvm::all_of(llvm::make_first_range(whole.parts), [&](const PartKey& key) {
      return areNearby(partOf(first, key), partOf(second, key));
    });
  };
  return areNearbyNumbers(first, second) && hasNearbyParts(first) && hasNearbyParts(second);
}

bool areLikeWeights(const Hashes& first, const Hashes& second) {
  return first.empty() == second.empty() && areNested(first, second);
}

} // namespace approxcc
