// Gives the GPU tests and the studies of networks what approxcc makes of a candidate, without a source or a store.
//
//   network_driver code CASE.json SYMBOL          prints the generated code
//   network_driver evaluate CASE.json INPUTS      prints a row for each row of inputs, all raw doubles:
//                                                 1 and the outputs, or zeros for the exact path
//
// A case is {"inputs": [TYPE...], "outputs": [TYPE...], "exact_cost": PICOSECONDS, "candidate": {...}}.
#include "ir/scalar.h"
#include "rewrite/model_code.h"
#include "support/error.h"
#include "support/files.h"
#include "technique/network/candidate.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>

#include <cstring>

namespace approxcc {
namespace {

ScalarType typeNamed(const std::string& name) {
  const auto* found = std::ranges::find(kScalarTypes, name, &ScalarTraits::name);
  if (found == kScalarTypes.end()) fail("unknown type '{0}'", name);
  return static_cast<ScalarType>(found - kScalarTypes.begin());
}

Region regionOf(const llvm::json::Value& json, const Candidate& candidate) {
  Region region;
  region.name = "case";
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper mapper(json, root);
  if (!mapper.map("inputs", inputs) || !mapper.map("outputs", outputs) ||
      !mapper.map("exact_cost", region.exactCost))
    fail("{0}", llvm::toString(root.getError()));
  for (const auto& [type, domain] : llvm::zip(inputs, candidate.domain))
    region.inputs.push_back({{domain.input, typeNamed(type), "", ""}, std::nullopt});
  for (const auto& [type, output] : llvm::zip(outputs, candidate.outputs))
    region.outputs.push_back({{output.name, typeNamed(type), "", ""}});
  return region;
}

void evaluateRows(const Region& region, const Candidate& candidate, const std::string& bytes) {
  const Emulator evaluate = candidate.emulator(region);
  std::vector<double> inputs(region.inputs.size());
  const std::size_t rowSize = inputs.size() * sizeof(double);
  if (rowSize == 0) fail("the case has no inputs");
  for (std::size_t at = 0; at + rowSize <= bytes.size(); at += rowSize) {
    std::memcpy(inputs.data(), bytes.data() + at, rowSize);
    const auto outputs = evaluate(inputs);
    std::vector<double> row = outputs.value_or(std::vector<double>(region.outputs.size()));
    row.insert(row.begin(), outputs ? 1 : 0);
    llvm::outs().write(reinterpret_cast<const char*>(row.data()), row.size() * sizeof(double));
  }
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3 || (arguments[0] != "code" && arguments[0] != "evaluate"))
    fail("usage: network_driver code CASE.json SYMBOL | evaluate CASE.json INPUTS");
  const llvm::json::Value json = unwrap(llvm::json::parse(readFile(arguments[1])), arguments[1]);
  const llvm::json::Value* member = json.getAsObject() ? json.getAsObject()->get("candidate") : nullptr;
  if (member == nullptr) fail("{0} has no candidate", arguments[1]);
  const Candidate candidate = readCandidate(*member);
  const Region region = regionOf(json, candidate);
  if (arguments[0] == "code")
    llvm::outs() << modelCode(region, candidate, arguments[2]);
  else
    evaluateRows(region, candidate, readFile(arguments[2]));
}

} // namespace
} // namespace approxcc

int main(int argc, char** argv) {
  try {
    approxcc::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    llvm::errs() << "network_driver: " << error.what() << '\n';
    return 1;
  }
}
