#include "analysis/kernel/launch_checks.h"

#include "analysis/kernel/source_text.h"

namespace approxcc {
namespace {

/// Each costs the host up to a few hundred nanoseconds in a large launch.
constexpr std::size_t kMostChecks = 200;
constexpr std::size_t kMostPairs = 1'000'000;
constexpr const char* kTooMany = "there are too many loads and stores to compare";

std::string nameOf(const Address& place) {
  return place.space == Space::Global ? place.variable->getNameAsString() : place.code;
}

bool haveOneBase(const Access& a, const Access& b) {
  return a.place.space == b.place.space && a.place.variable == b.place.variable &&
         a.place.code == b.place.code;
}

} // namespace

std::optional<LaunchChecks::Shape> LaunchChecks::shapeOf(const Access& access) const {
  if (!access.place.offset || access.bytes == 0) return std::nullopt;
  Shape shape{.first = *access.place.offset};
  const Polynomial length = *access.lastOffset - shape.first;
  const auto takeStride = [&](unsigned step, const std::string& symbol) {
    shape.strides[step] = shape.first.factorOf(symbol);
    shape.first = shape.first.without(symbol);
  };
  for (unsigned axis = 0; axis < kAxes; ++axis) {
    const bool isSpread =
        llvm::any_of(trace->loops, [&](const SpreadLoop& loop) { return loop.axis == axis; });
    takeStride(axis, isSpread ? roundSymbol(axis) : threadSymbol(axis));
    if (!isSpread) takeStride(kAxes + axis, blockSymbol(axis));
  }
  shape.last = shape.first + length;
  const bool isUniform =
      shape.first.isUniform() && length.isUniform() &&
      llvm::all_of(shape.strides, [](const Polynomial& stride) { return stride.isUniform(); });
  return isUniform ? std::optional(shape) : std::nullopt;
}

/// Whether, through one pointer, two rounds touch the same bytes in any launch worth deferring.
bool LaunchChecks::surelyMeet(const Access& written, const Access& other) const {
  const Shape a = *shapeOf(written);
  const Shape b = *shapeOf(other);
  const std::optional<double> distance = (b.first - a.first).constant();
  if (!distance) return false;
  const double covered = std::max(written.bytes, *distance + other.bytes) - std::min(0.0, *distance);
  return llvm::any_of(trace->loops, [&](const SpreadLoop& loop) {
    const std::optional<double> stride = a.strides[loop.axis].constant();
    return a.strides[loop.axis] != b.strides[loop.axis] || (stride && std::abs(*stride) < covered);
  });
}

bool LaunchChecks::needsCheck(const Access& written, const Access& other, const char* risk) const {
  for (const Access* access : {&written, &other})
    if (access->place.space == Space::Unknown)
      obstruct(*parsed, access->location, "{0}, and it is not known where this pointer points", risk);
  if (haveOneBase(written, other)) {
    if (!shapeOf(written) || !shapeOf(other))
      obstruct(*parsed, (shapeOf(written) ? other : written).location,
               "{0}, and this index into '{1}' is not linear in the thread's", risk, nameOf(written.place));
    return true;
  }
  const bool areVariables = written.place.space == Space::Global && other.place.space == Space::Global;
  if (written.place.isRestrict || other.place.isRestrict || areVariables) return false;
  if (written.place.space == Space::Global || other.place.space == Space::Global)
    obstruct(*parsed, other.location, "{0}, and '{1}' may alias '{2}'; declare the pointer __restrict__",
             risk, nameOf(written.place), nameOf(other.place));
  return true;
}

void LaunchChecks::requireIndependentRounds() {
  constexpr const char* kRisk = "the rounds of the grid-stride loop must not depend on each other";
  std::size_t pairs = 0;
  for (const Access& written : trace->accesses) {
    if (written.kind == AccessKind::Effect)
      obstruct(*parsed, written.location, "the order of this in the grid-stride loop may matter");
    if (written.kind == AccessKind::Read) continue;
    for (const Access& other : trace->accesses) {
      if (++pairs > kMostPairs) obstruct(*parsed, written.location, kTooMany);
      if (other.kind == AccessKind::Effect ||
          (written.kind == AccessKind::Add && other.kind == AccessKind::Add) ||
          !needsCheck(written, other, kRisk))
        continue;
      if (haveOneBase(written, other) && surelyMeet(written, other))
        obstruct(*parsed, other.location, "two rounds of the grid-stride loop touch one element of '{0}'",
                 nameOf(written.place));
      addCheck("requireOwn", written, other);
    }
  }
}

void LaunchChecks::requireRepeatable(const std::set<std::size_t>& accesses) {
  constexpr const char* kRisk = "a replay would repeat a store that comes before the region";
  const auto before =
      llvm::map_range(accesses, [&](std::size_t index) -> const Access& { return trace->accesses[index]; });
  std::size_t pairs = 0;
  for (const Access& written : before) {
    if (written.kind == AccessKind::Read) continue;
    if (written.kind != AccessKind::Write)
      obstruct(*parsed, written.location, "this comes before the region, and a replay would do it twice");
    if (written.isSteered || !written.place.offset)
      obstruct(*parsed, written.location,
               "this store may come before the region, and a replay might not make the same one");
    for (const Access& read : before) {
      if (++pairs > kMostPairs) obstruct(*parsed, written.location, kTooMany);
      if (read.kind != AccessKind::Read || !needsCheck(written, read, kRisk)) continue;
      if (haveOneBase(written, read) && (shapeOf(written)->first - shapeOf(read)->first).constant())
        obstruct(*parsed, written.location, "{0}, and '{1}' is read as well", kRisk, nameOf(written.place));
      addCheck("requireApart", written, read);
    }
  }
}

std::size_t LaunchChecks::footprintOf(const Access& access) {
  std::string footprint = text("{0}, 0, 0, 0, {{}", access.place.code);
  if (const std::optional<Shape> shape = shapeOf(access))
    footprint = text("{0}, {1:F0}, {2}, {3}, {{{4}}", access.place.code, access.bytes, shape->first.code(),
                     shape->last.code(),
                     llvm::join(llvm::map_to_vector(shape->strides, std::mem_fn(&Polynomial::code)), ", "));
  if (!llvm::is_contained(footprints, footprint)) footprints.push_back(footprint);
  return llvm::find(footprints, footprint) - footprints.begin();
}

void LaunchChecks::addCheck(const char* function, const Access& written, const Access& other) {
  const std::size_t a = footprintOf(written);
  const std::size_t b = footprintOf(other);
  checks.insert(text("approxcc_items.{0}(approxcc_use{1}, approxcc_use{2});\n", function, std::min(a, b),
                     std::max(a, b)));
  if (checks.size() > kMostChecks) obstruct(*parsed, written.location, kTooMany);
}

std::string LaunchChecks::code() const {
  std::string code;
  for (const SpreadLoop& loop : trace->loops)
    code += text("approxcc_items.spreadLoop({0}, {1}, {2}, {3});\n", loop.axis, loop.begin.code(),
                 loop.end.code(), loop.threads.code());
  for (const auto& [number, footprint] : llvm::enumerate(footprints))
    code += text("const ::approxcc::deferred::Footprint approxcc_use{0}{{{1}};\n", number, footprint);
  return code + llvm::join(checks, "");
}

} // namespace approxcc
