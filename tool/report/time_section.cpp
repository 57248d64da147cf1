#include "report/document.h"
#include "report/wording.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace approxcc::report {
namespace {

struct KernelRow {
  std::string name;
  double before = 0;
  double after = 0;
};

/// The dearest first, and the cheapest together.
std::vector<KernelRow> kernelRows(const tuning::Record& record) {
  constexpr std::size_t kMostRows = 12;
  std::map<std::string, KernelRow> byName;
  for (const auto& [name, seconds] : record.otherKernels) byName[name] = {name, seconds, seconds};
  for (const auto& [name, seconds] : record.trials.front().measurement.kernels) byName[name].before = seconds;
  for (const auto& [name, seconds] : record.trials[record.choices[record.selected].trial].measurement.kernels)
    byName[name].after = seconds;
  std::vector<KernelRow> rows;
  rows.reserve(byName.size());
  for (const auto& [name, row] : byName) rows.push_back({name, row.before, row.after});
  std::ranges::stable_sort(rows, std::greater(),
                           [](const KernelRow& row) { return std::max(row.before, row.after); });
  if (rows.size() <= kMostRows) return rows;
  KernelRow rest{counted(rows.size() - kMostRows + 1, "more kernel")};
  for (; rows.size() >= kMostRows; rows.pop_back())
    rest.before += rows.back().before, rest.after += rows.back().after;
  rows.push_back(rest);
  return rows;
}

Block kernelsBlock(const tuning::Record& record) {
  std::vector<KernelRow> rows = kernelRows(record);
  KernelRow all{"All of these"};
  for (const KernelRow& row : rows) all.before += row.before, all.after += row.after;
  if (rows.size() > 1) rows.push_back(all);
  double shortest = HUGE_VAL;
  for (const KernelRow& row : rows)
    for (const double seconds : {row.before, row.after})
      if (seconds > 0) shortest = std::min(shortest, seconds);

  Block block{
      .grid = {.columns = {"Kernel", ">Before", ">After", ">Speed-up"}},
      .caption =
          "From one run of each build. Copies, and unmarked calls of libraries such as cuBLAS, are not "
          "timed, nor are those of files with no region unless 'approxcc auto' made the choice."};
  const auto cellOf = [&](double seconds) {
    return seconds > 0
               ? Cell{.text = duration(seconds, shortest), .meter = seconds / std::max(all.before, all.after)}
               : Cell{"not launched", Tone::Muted};
  };
  for (const auto& [name, before, after] : rows)
    block.grid.rows.push_back(
        {{name}, cellOf(before), cellOf(after), {before > 0 && after > 0 ? factor(before / after) : ""}});
  return block;
}

Block leftExactBlock(const tuning::Record& record) {
  Block block{.heading = "Considered, and left exact",
              .grid = {.columns = {"Code", "Place", "Why"}},
              .caption = "Lines are numbered as they were before the pragmas were added."};
  for (const auto& [name, place, reason] : record.leftExact)
    block.grid.rows.push_back({{name}, {place}, {reason}});
  return block;
}

} // namespace

std::optional<Section> timeSection(const tuning::Record& record) {
  Section section{.title = "Where the GPU's time went"};
  if (!record.trials.front().measurement.kernels.empty()) section.blocks.push_back(kernelsBlock(record));
  if (!record.leftExact.empty()) section.blocks.push_back(leftExactBlock(record));
  return section.blocks.empty() ? std::nullopt : std::optional(section);
}

} // namespace approxcc::report
