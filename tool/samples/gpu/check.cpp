#include "samples/gpu/profile.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace approxcc {
namespace {

/// Enough to fit on some, choose on others and report on the rest.
constexpr std::size_t kEnoughDistinctInputs = 2000;

/// One region, inlined in two places, may round differently.
double toleranceOf(ScalarType type) {
  if (type == ScalarType::Bool || type == ScalarType::Integer) return 0;
  return type == ScalarType::Half || type == ScalarType::BFloat16 ? 2e-2 : 1e-4;
}

double meanSize(const Table& table, std::size_t column) {
  double mean = 0;
  for (std::size_t i = 0; i < table.rowCount(); ++i)
    if (const double value = table.row(i)[column]; std::isfinite(value))
      mean += std::abs(value) / static_cast<double>(table.rowCount());
  return mean;
}

bool agree(double a, double b, double tolerance, double scale) {
  if (std::isnan(a) && std::isnan(b)) return isUnwritten(a) == isUnwritten(b);
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b;
  return std::abs(a - b) <= tolerance * std::max({std::abs(a), std::abs(b), scale});
}

std::string spelled(double value) { return isUnwritten(value) ? "nothing" : withDigits(value, 9); }

std::string inputsOf(const Region& region, Row row) {
  std::vector<std::string> parts;
  parts.reserve(region.inputs.size());
  for (std::size_t i = 0; i < region.inputs.size(); ++i)
    parts.push_back(text("{0} = {1}", region.inputs[i].name, spelled(row[i])));
  return llvm::join(parts, ", ");
}

using Repeats = std::vector<std::pair<Row, Row>>;

std::optional<std::string> findConflict(const Region& region, const Table& table, const Repeats& repeats) {
  for (std::size_t i = 0; i < region.outputs.size(); ++i) {
    const std::size_t column = region.inputs.size() + i;
    const double scale = meanSize(table, column);
    for (const auto& [first, again] : repeats)
      if (!agree(first[column], again[column], toleranceOf(region.outputs[i].type), scale))
        return text(
            "'{0}' gave different outputs for the same inputs: with {1}, '{2}' was {3} and {4}; it reads "
            "something that is not among its inputs, or another thread writes its data",
            region.name, inputsOf(region, first), region.outputs[i].name, spelled(first[column]),
            spelled(again[column]));
  }
  return std::nullopt;
}

} // namespace

std::vector<Diagnostic> checkProfile(const Region& region, const Samples& profile) {
  std::vector<Diagnostic> warnings;
  const auto warn = [&](std::string message) {
    warnings.push_back(
        {.severity = Severity::Warning, .location = region.location, .message = std::move(message)});
  };
  if (profile.calls == 0) {
    warn(text("'{0}' was never reached on the GPU; profile a run that calls it", region.name));
    return warnings;
  }

  std::unordered_map<std::string_view, Row> distinct;
  Repeats repeats;
  for (std::size_t i = 0; i < profile.table.rowCount(); ++i) {
    const Row row = profile.table.row(i);
    const auto [first, isNew] = distinct.try_emplace(bytesOf(row.first(region.inputs.size())), row);
    if (!isNew) repeats.emplace_back(first->second, row);
  }
  if (distinct.size() < kEnoughDistinctInputs)
    warn(text("the profile of '{0}' is thin: {1} distinct inputs in {2} calls; profile more varied runs, or "
              "declare ranges",
              region.name, distinct.size(), profile.calls));
  if (const auto conflict = findConflict(region, profile.table, repeats)) warn(*conflict);
  return warnings;
}

} // namespace approxcc
