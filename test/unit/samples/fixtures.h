#pragma once

#include "errors.h"
#include "samples/user_file.h"

#include <gtest/gtest.h>

namespace approxcc {

using Rows = std::vector<std::vector<double>>;

inline Region regionWith(const std::vector<std::string>& inputs,
                         const std::vector<std::string>& outputs = {"return"}) {
  Region region;
  region.name = "f";
  for (const std::string& name : inputs) region.inputs.emplace_back().name = name;
  for (const std::string& name : outputs) region.outputs.emplace_back().name = name;
  return region;
}

inline Rows rowsOf(const Table& table) {
  Rows rows;
  for (std::size_t i = 0; i < table.rowCount(); ++i)
    rows.emplace_back(table.row(i).begin(), table.row(i).end());
  return rows;
}

class TemporaryFile {
public:
  explicit TemporaryFile(std::string_view contents) { writeFile(path(), contents); }
  [[nodiscard]] Path path() const { return directory.path() / "file"; }

private:
  TemporaryDirectory directory;
};

inline Rows inputsIn(std::string_view contents, const std::vector<std::string>& names) {
  Rows rows;
  readUserInputs(TemporaryFile(contents).path(), regionWith(names),
                 [&](Row row) { rows.emplace_back(row.begin(), row.end()); });
  return rows;
}

} // namespace approxcc
