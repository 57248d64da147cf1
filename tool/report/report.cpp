#include "report/document.h"
#include "report/wording.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc::report {
namespace {

std::string titleOf(const std::vector<std::string>& files) {
  constexpr std::size_t kMostNamed = 3;
  if (files.empty()) return "Run-time statistics";
  return files.size() <= kMostNamed
             ? llvm::join(files, ", ")
             : text("{0} and {1}", files.front(), counted(files.size() - 1, "more file"));
}

} // namespace

std::string printPage(const Report& report) {
  std::vector<Section> sections = report.files.empty() ? std::vector<Section>() : verdictSections(report);
  for (const Statistics& statistics : report.statistics) sections.push_back(statisticsSection(statistics));
  for (const RegionReport& region : report.regions) sections.push_back(regionSection(region));
  if (!report.changes.empty())
    sections.push_back({.title = "Generated code",
                        .blocks = {{.heading = "All that a build changes, with weights, kernels and launches",
                                    .isFolded = true,
                                    .excerpts = report.changes}}});
  sections.push_back({.title = "Reproduce", .blocks = {{.commands = report.commands}}});
  return renderPage(titleOf(report.files), sections);
}

std::string printStatisticsAsText(const std::vector<Statistics>& statistics) {
  std::vector<Section> sections;
  sections.reserve(statistics.size());
  for (const Statistics& region : statistics) sections.push_back(statisticsSection(region));
  return renderText(sections);
}

} // namespace approxcc::report
