#include "rewrite/returning_site.h"

#include "support/error.h"

#include <deque>

namespace approxcc {

bool isReturningStatement(const Site& site) {
  return site.form == RegionForm::Statement && !site.returningCode.empty();
}

std::vector<Insertion> returningSite(const std::vector<Served>& instantiations, SiteWriter write) {
  std::deque<Region> functions;
  std::vector<Served> served = instantiations;
  for (Served& each : served) {
    functions.emplace_back(*each.region).site.form = RegionForm::Function;
    each.region = &functions.back();
  }
  std::string opening;
  std::string closing;
  for (const Insertion& insertion : write(served))
    (insertion.anchor == Anchor::BeforeBodyCloses ? closing : opening) += insertion.code;

  // Either way it stays one statement. Nothing can be put after the original, so code around it gets a copy.
  const Site& site = instantiations.front().region->site;
  const std::string code =
      closing.empty() ? text("// The first round tries the network, and the second runs the original.\n"
                             "for (bool approxcc_first = true;; approxcc_first = false) if (approxcc_first) "
                             "{{\n{0}} else\n",
                             opening)
                      : text("if (true) {{\n{0}{1};\n{2}} else\n", opening, site.returningCode, closing);
  return {{site.pragma, Anchor::AtPragma, site.bodyBrace, code}};
}

} // namespace approxcc
