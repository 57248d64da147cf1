#include "analysis/kernel/influence_memory.h"

namespace approxcc {
namespace {

Influence withPaths(const Influence& address, llvm::function_ref<void(std::vector<PartKey>&)> change) {
  Influence result = resolved(address);
  for (ObjectPart place : std::exchange(result.targets, {})) {
    change(place.path);
    result.targets.insert(std::move(place));
  }
  return result;
}

} // namespace

std::shared_ptr<const Influence> InfluenceMemory::contentsOf(Hash object) const {
  const auto known = objects.find(object);
  return known != objects.end() ? known->second
                                : std::make_shared<Influence>(Influence::unknown(hashOf(object)));
}

Influence InfluenceMemory::load(const ObjectPart& place) const {
  const std::shared_ptr<const Influence> whole = contentsOf(place.object);
  const Influence* value = whole.get();
  Influence implied;
  for (const PartKey& key : place.path) {
    const auto part = value->parts.find(key);
    value = part != value->parts.end() ? &part->second : &(implied = partOf(*value, key));
  }
  return *value;
}

void InfluenceMemory::store(const ObjectPart& place, Influence value) {
  const auto whole =
      std::make_shared<Influence>(place.path.empty() ? Influence() : *contentsOf(place.object));
  Influence* part = whole.get();
  for (const PartKey& key : place.path) {
    if (!part->parts.contains(key)) part->parts.emplace(key, partOf(*part, key));
    part = &part->parts.at(key);
  }
  *part = std::move(value);
  objects[place.object] = whole;
}

void InfluenceMemory::release(Hash first) {
  objects.erase(objects.lower_bound(first), objects.lower_bound(kFirstOutsideObject));
}

void InfluenceMemory::merge(const InfluenceMemory& other) {
  for (const auto& [object, contents] : other.objects) {
    const auto [own, isNew] = objects.try_emplace(object, contents);
    if (own->second != contents) own->second = std::make_shared<Influence>(join(*own->second, *contents));
  }
}

Influence addressOf(Hash object) { return {.identity = hashOf(object), .targets = {{object}}}; }

Influence resolved(Influence pointer) {
  if (!pointer.targets.empty()) return pointer;
  for (const Hash name : pointer.leading.empty() ? Hashes{pointer.identity} : pointer.leading)
    pointer.targets.insert({outsideObject(name), {keyOf(std::size_t{0})}});
  return pointer;
}

Influence addressOfPart(const Influence& address, const PartKey& key) {
  return withPaths(address, [&](std::vector<PartKey>& path) { path.push_back(key); });
}

Influence advanced(const Influence& pointer, const Influence& offset) {
  using enum PartKey::Kind;
  Influence result = withPaths(pointer, [&](std::vector<PartKey>& path) {
    if (path.empty() || path.back().kind == Field || (offset.isConstant() && *offset.scale == 0)) return;
    PartKey& last = path.back();
    if (last.kind == Index && offset.isConstant())
      last.value += static_cast<std::int64_t>(*offset.scale);
    else
      last = {UnknownIndex, hashOf(last.value, offset.identity)};
  });
  result.identity = hashOf(pointer.identity, offset.identity);
  result.setWays(both(pointer.ways(), offset.ways()));
  return result;
}

} // namespace approxcc
