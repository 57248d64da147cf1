#pragma once

#include "analysis/call/executor.h"
#include "ir/routine.h"

namespace approxcc::routine {

/// Throws Error for a type that routines lack.
Type typeOf(const Layout& layout, QualType type);

/// Where a pointer or an lvalue leads. A routine has no pointers, so the object is known while lowering.
struct Address {
  /// Index of a local object or a constant, or -1.
  int object = -1;
  /// For memory outside the region. With neither, nothing is known.
  const OuterVisits::Visits* outer = nullptr;
  /// Bytes: this, and each index times its stride.
  std::int64_t offset = 0;
  std::vector<std::pair<Node, std::int64_t>> indices;

  [[nodiscard]] Address plus(std::int64_t bytes) const;
  [[nodiscard]] Address plus(const Node& index, std::int64_t stride) const;
  /// The distance from the object's start, in units of so many bytes.
  [[nodiscard]] Node position(std::int64_t unit) const;
  bool operator==(const Address&) const = default;
};

/// Gives each number that a region keeps a variable, or a place in an array. All members throw Error.
class Storage {
public:
  explicit Storage(const Executor& executor);

  Address allocate(const std::string& name, QualType type);
  /// For one that `isCompileTimeConstant`.
  Address constantAt(const VarDecl* declaration);
  Node temporary(const std::string& name, Type type);
  /// A name that nothing else has.
  std::string uniqueName(llvm::StringRef wish);

  /// A Variable, an Element, a Literal or Unknown.
  Node at(const Address& address, QualType leaf);
  Node atSlot(std::size_t slot);

  void bind(const Address& pointer, Address target);
  [[nodiscard]] Address targetOf(const Address& pointer) const;

  /// For each loop that is being lowered, by its body: the variable that counts its turns, if an index needs one.
  std::map<const Stmt*, std::optional<Node>> turnCounters;
  std::vector<Node> tables;
  /// By name, a Declare or an Array for each.
  std::map<std::string, Node> declarations;
  /// The Variables and Elements that stand for memory outside.
  std::map<std::size_t, Node> slots;

private:
  struct Object {
    std::string name;
    QualType type;
    /// It then has an array for each type of leaf, and else a variable for each leaf.
    bool holdsArray = false;
    /// The leaves of a constant.
    std::optional<std::map<std::int64_t, Node>> literals;
    std::map<std::pair<std::int64_t, Type>, std::string> names;
    std::map<std::int64_t, Address> pointers;
  };

  void addLiterals(Object& object, const APValue& value, QualType type, std::int64_t offset);
  std::string arrayOf(Object& object, Type type, std::int64_t unit);
  Node outerAt(const Address& address, Type type);
  Node gathered(const Address& address, Type type);
  [[nodiscard]] std::optional<std::size_t> slotAt(OuterVisits::Spot spot, std::int64_t offset) const;

  const Executor& executor;
  const Outside& outside;
  const Layout& layout;
  std::deque<Object> objects;
  std::map<const VarDecl*, int> constants;
  std::set<int> indexedOrigins;
  std::map<std::pair<int, Type>, std::string> outerArrays;
  llvm::StringSet<> taken;
  std::map<std::string, int> lastNumbers;
};

} // namespace approxcc::routine
