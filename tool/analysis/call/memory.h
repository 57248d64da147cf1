#pragma once

#include "analysis/call/hazards.h"
#include "analysis/call/scratch.h"

namespace approxcc {

/// A slot was read after another had been written. If they are one address, that changes the result.
struct ReadAfterWrite {
  std::size_t read = 0;
  std::size_t written = 0;
  Diagnostic where;
};

/// Loads, stores and pointer arithmetic on abstract values. It notes each access to memory outside the region.
class Memory {
public:
  Memory(const Subject& subject, const Layout& layout, const Trace& trace)
      : outside(subject, layout, trace), scratch(outside, trace), context(subject.context()), layout(layout),
        trace(trace) {}

  /// Frees, on destruction, the locals that were allocated during its life.
  class Scope {
  public:
    explicit Scope(Memory& memory) : memory(memory), firstLocal(memory.nextLocal) {}
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

  private:
    Memory& memory;
    int firstLocal;
  };

  Scalar allocate();
  /// Points at a variable for which `isCompileTimeConstant` holds.
  Scalar constant(const VarDecl* variable);
  [[nodiscard]] Scalar literal(const APValue& value, QualType type) const;
  Scalar function(const FunctionDecl* declaration);
  /// Null where there is none.
  [[nodiscard]] const FunctionDecl* functionAt(const Place& place) const;

  /// Refused code leads here, where any access is allowed, so that one cause is not reported again as its effects.
  static constexpr int kNowhere = kFirstScratch - 1;
  static Scalar nowhere() { return Scalar::pointer({.object = kNowhere}); }
  /// A leaf from there. It is as good as a value from before the region.
  [[nodiscard]] Scalar unknown(QualType leaf) const;

  /// The leaves of an object outside, or none if the pointer may lead elsewhere.
  std::vector<std::size_t> slotsAt(const Scalar& pointer, QualType type);

  Scalar load(const Scalar& pointer, QualType leaf);
  void store(const Scalar& pointer, QualType leaf, const Scalar& value);
  void copy(const Scalar& to, const Scalar& from, QualType type);
  /// What all the leaves of an object depend on.
  Sources loadAll(const Scalar& pointer, QualType type);
  /// Gives each leaf an unknown value that depends on `sources`.
  void storeAll(const Scalar& pointer, QualType type, const Sources& sources);
  void zero(const Scalar& pointer, QualType type);

  static Scalar member(Scalar pointer, std::int64_t offset);
  [[nodiscard]] Scalar decay(Scalar pointer, QualType array) const;
  Scalar advance(Scalar pointer, const Scalar& elements, QualType element);
  Scalar cast(Scalar pointer, QualType from, QualType to);
  Scalar isNonNull(const Scalar& pointer);
  /// `a - b` in bytes.
  Scalar distance(const Scalar& a, const Scalar& b);

  PathState state;
  /// Even a literal adds to it.
  mutable HazardLog hazards;
  Outside outside;
  Scratch scratch;
  /// Counts the accesses to both.
  std::size_t outerTouches = 0;
  std::vector<ReadAfterWrite> readsAfterWrites;

private:
  void requireTargets(const Scalar& pointer) const;
  void addConstantCells(Cells& cells, const APValue& value, QualType type, std::int64_t offset);
  Scalar address(const APValue& value, QualType type);
  Scalar loadFrom(const Place& place, QualType leaf);
  void storeTo(const Place& place, QualType leaf, const Scalar& value);
  [[nodiscard]] Scalar loadOwn(const Cells& cells, const Place& place, QualType leaf) const;
  void storeLocal(const Place& place, QualType leaf, const Scalar& value);
  Scalar loadSlot(std::size_t number);
  void storeSlot(std::size_t number, const Scalar& value);
  void noteReadAfterWrites(std::size_t slot, unsigned since);
  /// The slots that a place with an unknown offset may be.
  std::vector<std::size_t> possibleSlots(const Place& place, QualType leaf);
  [[nodiscard]] bool overlaps(const Place& place, QualType leaf, std::int64_t offset, const Cell& cell) const;

  const ASTContext& context;
  const Layout& layout;
  const Trace& trace;
  int nextLocal = kFirstLocal;
  std::map<const Decl*, int> constantNumbers;
  std::map<int, const FunctionDecl*> functions;
  std::deque<Cells> constants;
  std::vector<std::size_t> writtenSlots;
  /// For each slot, the written ones that `readsAfterWrites` pairs it with.
  std::map<std::size_t, Sources> notedPairs;
};

} // namespace approxcc
