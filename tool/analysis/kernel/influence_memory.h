#pragma once

#include "analysis/kernel/influence.h"

namespace approxcc {

/// A thread's own objects are numbered as they are made. Every other object has a number above all of those.
inline constexpr Hash kFirstOutsideObject = Hash{1} << 63U;
inline Hash outsideObject(Hash name) { return name | kFirstOutsideObject; }
/// Whether it was there before the thread's object `first` was made.
inline bool isOlder(Hash object, Hash first) { return object < first || object >= kFirstOutsideObject; }

/// What the objects hold at one point of the code. Copies share what neither changes.
class InfluenceMemory {
public:
  [[nodiscard]] Influence load(const ObjectPart& place) const;
  void store(const ObjectPart& place, Influence value);
  /// Forgets the thread's objects from this one on.
  void release(Hash first);
  /// Makes it what holds after either path.
  void merge(const InfluenceMemory& other);

private:
  [[nodiscard]] std::shared_ptr<const Influence> contentsOf(Hash object) const;

  std::map<Hash, std::shared_ptr<const Influence>> objects;
};

Influence addressOf(Hash object);
/// A pointer that came from outside gets an object of its own to point at.
Influence resolved(Influence pointer);
Influence addressOfPart(const Influence& address, const PartKey& key);
Influence advanced(const Influence& pointer, const Influence& offset);

inline PartKey keyOf(const ValueDecl* field) { return {PartKey::Kind::Field, hashOf(field)}; }
inline PartKey keyOf(std::size_t index) { return {PartKey::Kind::Index, index}; }

} // namespace approxcc
