#include "samples/extremes.h"

#include <cmath>
#include <set>

namespace approxcc {

void ExtremeRows::consider(Row row) {
  for (std::size_t i = 0; i < lowest.size(); ++i) {
    if (!std::isfinite(row[i])) continue;
    if (lowest[i].empty() || row[i] < lowest[i][i]) lowest[i].assign(row.begin(), row.end());
    if (highest[i].empty() || row[i] > highest[i][i]) highest[i].assign(row.begin(), row.end());
  }
}

void ExtremeRows::appendTo(Table& table) const {
  std::set<std::string_view> seen;
  for (const auto* side : {&lowest, &highest})
    for (const std::vector<double>& row : *side)
      if (!row.empty() && seen.insert(bytesOf(row)).second) table.append(row);
}

} // namespace approxcc
