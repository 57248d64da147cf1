#pragma once

#include "analysis/frontend/syntax.h"
#include "support/shared_set.h"

#include <compare>
#include <map>
#include <set>

/// What a value in a region's caller is made of. It is evidence and not proof: where two addresses may or may not be the
/// same, or a factor's sign is unknown, it takes what ordinary code means.
namespace approxcc {

using Hash = std::uint64_t;
using Hashes = SharedSet<Hash>;

/// Never 0.
Hash hashOf(const auto&... parts) { return static_cast<Hash>(llvm::hash_combine(parts...)) | 1U; }

/// One term of a value: `factor * weight * shape(output of a call)`.
struct Share {
  /// Counts the calls of regions that the walk has met.
  std::size_t call = 0;
  Hash output = 0;
  /// Not 0 when it came from another element of an array or another lane, and so from another run of that call.
  Hash instance = 0;
  /// Of all that is not linear between the call and here.
  Hash shape = 0;
  double factor = 1;
  /// The origins of the factors that are not constants.
  Hashes weight;
  bool isDifferenced = false;

  [[nodiscard]] bool isSameTerm(const Share& other) const {
    return call == other.call && output == other.output && instance == other.instance && shape == other.shape;
  }
  [[nodiscard]] bool opposes(const Share& other) const { return factor * other.factor < 0; }
};

/// One way for a condition to come about.
struct Way {
  /// It needs the right results from these.
  SharedSet<std::size_t> calls;
  /// It depends on what changes from round to round of these.
  Hashes loops;

  auto operator<=>(const Way&) const = default;
};

/// Any one of them will do. With none, nothing that the walk follows brings it about.
using Ways = SharedSet<Way>;

Ways either(const Ways& first, const Ways& second);
Ways both(const Ways& first, const Ways& second);
/// One way that needs all that any of them does.
Way merged(const Ways& ways);

/// Names a part of an object.
struct PartKey {
  enum class Kind : std::uint8_t { Field, Index, UnknownIndex } kind = Kind::Field;
  /// The field's declaration, the index, or the index's identity.
  Hash value = 0;

  auto operator<=>(const PartKey&) const = default;
};

struct ObjectPart {
  Hash object = 0;
  std::vector<PartKey> path;

  auto operator<=>(const ObjectPart&) const = default;
};

struct Influence {
  /// Equal for values that are computed alike from the same values. 0 for one that was never set.
  Hash identity = 0;
  /// The arguments, memory and thread indices that it is computed from,
  Hashes origins;
  /// and those of its first term alone.
  Hashes leading;
  /// Set for a constant, and for a constant times one origin.
  std::optional<double> scale;
  /// It is one of some constants, of which some are negative and some positive.
  bool hasBothSigns = false;

  std::vector<Share> shares;
  /// For a number the two are the same.
  Ways toHold;
  Ways toFail;

  /// Of a pointer or an lvalue.
  std::set<ObjectPart> targets;
  const FunctionDecl* function = nullptr;
  /// Those that were set on their own. Each other part follows from the members above.
  std::map<PartKey, Influence> parts;

  static Influence constant(double value);
  static Influence unknown(Hash origin);

  [[nodiscard]] bool isBlank() const { return identity == 0 && parts.empty(); }
  [[nodiscard]] bool isConstant() const { return scale && origins.empty(); }
  [[nodiscard]] Ways ways() const { return either(toHold, toFail); }
  void setWays(const Ways& ways) { toHold = toFail = ways; }
  /// It takes another value in each round of a loop.
  void makeVarying();
  /// Visits this and all its parts, each with a hash of its path.
  void forEachPart(llvm::function_ref<void(Influence&, Hash)> visit, Hash path = 0);
  [[nodiscard]] bool anyPart(llvm::function_ref<bool(const Influence&)> holds) const;
};

/// One or the other.
Influence join(Influence first, const Influence& second);
Influence negated(const Influence& value);
Influence sumOf(const Influence& left, const Influence& right);
Influence productOf(const Influence& left, const Influence& right);
Influence reciprocalOf(const Influence& value);
/// What any other operation makes of the operands and their parts.
Influence mixed(Hash operation, std::vector<Influence> operands);

Influence partOf(const Influence& whole, const PartKey& key);
/// The same code's value in another thread, or for another index.
Influence otherInstanceOf(Influence value, Hash instance);

/// Whether one looks like the other with a small change: `x + h` and `x`, or two elements of one array.
bool areNearby(const Influence& first, const Influence& second);
bool areLikeWeights(const Hashes& first, const Hashes& second);

} // namespace approxcc
