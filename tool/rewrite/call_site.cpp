#include "rewrite/call_site.h"

#include "ir/deferral.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <deque>

namespace approxcc {
namespace {

std::string block(const std::string& head, const std::string& body) {
  return head + " {\n" + indented(body, "  ") + "}";
}

std::string carried(const Input& input) {
  switch (input.type) {
  case ScalarType::Integer: return text("static_cast<long long>({0})", input.code);
  case ScalarType::Half: return text("::__half2float({0})", input.code);
  case ScalarType::BFloat16: return text("::__bfloat162float({0})", input.code);
  default: return input.code;
  }
}

/// What an input is taken to be in a call that does not read it.
std::string placeholder(const Served& served, std::size_t index) {
  const Input& input = served.region->inputs[index];
  const double value = served.model ? served.model->domain[index].placeholder() : 0;
  switch (input.type) {
  case ScalarType::Bool: return value != 0 ? "true" : "false";
  case ScalarType::Integer: return text("{0:F0}ll", value);
  case ScalarType::Double: return text("{0:E17}", value);
  default: return text("{0:E9}f", static_cast<float>(value));
  }
}

enum class Reader : std::uint8_t { Model, Recorder };

std::string arguments(const Served& served, Reader reader) {
  std::vector<std::string> values;
  for (const auto& [index, input] : llvm::enumerate(served.region->inputs)) {
    std::string value = carried(input);
    if (!input.condition.empty()) {
      value = text("({0}) ? {1} : {2}", input.condition, value, placeholder(served, index));
      if (reader == Reader::Recorder) value = text("::approxcc::readIf(({0}), {1})", input.condition, value);
    }
    values.push_back(value);
  }
  return llvm::join(values, ", ");
}

std::string store(const Value& output, const std::string& value) {
  switch (output.type) {
  case ScalarType::Integer: return text("::approxcc::store({0}, {1});\n", output.code, value);
  case ScalarType::Half: return text("{0} = ::__float2half({1});\n", output.code, value);
  case ScalarType::BFloat16: return text("{0} = ::__float2bfloat16({1});\n", output.code, value);
  default: return text("{0} = {1};\n", output.code, value);
  }
}

std::string blankResult(const std::string& type) {
  return text("::approxcc::Blank<{0}> approxcc_result;\n", type);
}

/// Stores the model's outputs and, in a function, returns.
std::string delivery(const Region& region) {
  std::string conditions;
  std::string stores;
  std::string result = region.site.resultType.empty() ? "" : kResultCode;
  for (const auto& [index, copy] : llvm::enumerate(region.site.copies)) {
    const std::string value = text("approxcc_copy{0}", index);
    if (copy.condition.empty()) {
      conditions += text("const auto {0} = {1};\n", value, copy.source);
      stores += store(copy, value);
    } else {
      conditions += text("const bool {0}_is_made = {1};\nconst auto {0} = {0}_is_made ? {2} : 0;\n", value,
                         copy.condition, copy.source);
      stores += text("if ({0}_is_made) {1}", value, store(copy, value));
    }
  }
  for (const auto& [index, output] : llvm::enumerate(region.outputs)) {
    const std::string value = text("approxcc_call.out{0}", index);
    const bool isPlain = output.type == ScalarType::Bool || output.type == ScalarType::Float ||
                         output.type == ScalarType::Double;
    if (output.code == kResultCode && isPlain) {
      result = value;
    } else if (output.condition.empty()) {
      stores += store(output, value);
    } else {
      // A condition may read what an earlier store changes.
      conditions += text("const bool approxcc_writes{0} = {1};\n", index, output.condition);
      stores += text("if (approxcc_writes{0}) {1}", index, store(output, value));
    }
  }
  if (result == kResultCode) conditions += blankResult(region.site.resultType);
  if (region.site.block) stores += "approxcc_block.meet();\n";
  if (region.site.form == RegionForm::Statement) return conditions + stores;
  return conditions + stores + (result.empty() ? "return;\n" : text("return {0};\n", result));
}

/// What must hold, besides the guard, for the model to stand in.
std::vector<std::string> eligibilityTests(const Served& served) {
  const Site& site = served.region->site;
  std::vector<std::string> tests;
  if (site.isConstexpr) tests.emplace_back("!__builtin_is_constant_evaluated()");
  for (const std::string& lvalues : site.mustBeApart)
    tests.push_back(text("::approxcc::apart({0})", lvalues));

  if (site.block) llvm::append_range(tests, site.block->shape);
  if (served.model)
    for (const auto& [input, domain] : llvm::zip_equal(served.region->inputs, served.model->domain))
      if (domain.isUnread) tests.push_back(input.condition.empty() ? "false" : "!(" + input.condition + ")");
  return tests;
}

std::string allOf(const std::vector<std::string>& tests) {
  return tests.empty() ? "true" : llvm::join(tests, " && ");
}

bool hasBlock(const std::vector<Served>& instantiations) {
  return llvm::any_of(instantiations,
                      [](const Served& served) { return served.region->site.block.has_value(); });
}

std::string blockDeclaration(const std::vector<Served>& instantiations) {
  if (!hasBlock(instantiations)) return "";
  return instantiations.front().region->site.form == RegionForm::Statement
             ? "if (::approxcc::Block approxcc_block{}) {} else\n"
             : "::approxcc::Block approxcc_block;\n";
}

/// The inputs and the tests are read after the block has gathered, since another thread may have stored them.
std::string attemptOfBlock(const Served& served) {
  const BlockSite& site = *served.region->site.block;
  return text("if (const auto approxcc_call = [&] {{\n"
              "  const bool approxcc_asks = approxcc_block.asks({0}, {1}, {2});\n"
              "  const bool approxcc_is_eligible = {3};\n"
              "  return approxcc_block.agree(approxcc_asks && approxcc_is_eligible\n"
              "      ? ::{4}::approximate({5}) : ::{4}::Result{{}, approxcc_is_eligible);\n}())",
              site.gate, site.keeper, site.allKeep || served.isControlled, allOf(eligibilityTests(served)),
              served.symbol, arguments(served, Reader::Model));
}

/// The `if` that holds when the model has answered.
std::string attempt(const Served& served) {
  if (served.region->site.block) return attemptOfBlock(served);
  std::vector<std::string> preconditions;
  if (served.isDeferred) preconditions.push_back(text("{0}.isFirstPass", kItemCode));
  llvm::append_range(preconditions, eligibilityTests(served));
  std::string call = text("::{0}::approximate({1})", served.symbol, arguments(served, Reader::Model));
  if (!preconditions.empty())
    call = text("{0}\n    ? {1} : ::{2}::Result{{}", llvm::join(preconditions, " && "), call, served.symbol);
  return text("if (const auto approxcc_call = {0})", call);
}

std::string inInstantiation(const Served& served, const std::string& code) {
  const std::string& test = served.region->site.instantiationTest;
  return test.empty() ? code : block(text("if constexpr ({0})", test), code);
}

/// A lambda's captures are laid out in the order of their first use, on which the host and the device must agree.
/// nvcc has its own rules for what counts as a use, so a copy of the original, which never runs, comes first.
std::string captureOrder(const Site& site) {
  if (site.capturingCode.empty()) return "";
  return text("// Keeps the lambda's captures in their order.\nif (false) {{ {0}; }{1}\n", site.capturingCode,
              site.form == RegionForm::Statement ? " else" : "");
}

/// In the first pass, ends the item before it reaches the exact code.
std::string deferral(const std::vector<Served>& instantiations) {
  std::vector<std::string> tests;
  for (const Served& served : instantiations)
    if (served.isDeferred) tests.push_back(served.region->site.instantiationTest);
  if (tests.empty()) return "";
  const std::string call =
      text("{0}.defer({1})", kItemCode, tests.front().empty() ? "" : "(" + llvm::join(tests, ") || (") + ")");
  return instantiations.front().region->site.form == RegionForm::Statement ? text("if ({0}) {{} else\n", call)
                                                                           : call + ";\n";
}

std::string recorder(const Served& served) {
  std::vector<std::string> tests = eligibilityTests(served);
  // A recording takes the keeper's call. Control answers for an audited call, and so needs all threads to agree.
  if (served.region->site.block)
    tests = {
        text(served.isControlled ? "approxcc_block.allMeet({0})" : "approxcc_keeps && {0}", allOf(tests))};
  std::string call = text(
      served.isControlled ? "::approxcc::watch<::{0}::Model>" : "::approxcc::record<::{0}>", served.symbol);
  call += text("({0}, ::approxcc::inputs({1})", allOf(tests), arguments(served, Reader::Recorder));
  for (const Output& output : served.region->outputs)
    call += output.condition.empty() ? text(", &{0}", output.code)
                                     : text(", ({0}) ? &{1} : nullptr", output.condition, output.code);
  const std::optional<BlockSite>& site = served.region->site.block;
  if (!site) return call + ")";
  return text("[&] {{ __attribute__((unused)) const bool approxcc_keeps = approxcc_block.gather({0}, {1}); "
              "return {2}); }()",
              site->gate, site->keeper, call);
}

std::string recordingLoop(const std::string& recorder, bool isOfBlock) {
  return text("for (auto approxcc_call = {0}; approxcc_call.pending(); approxcc_call.finish(){1})\n",
              recorder, isOfBlock ? ", approxcc_block.meet()" : "");
}

Insertion at(const Site& site, Anchor anchor, std::string code) {
  return {site.pragma, anchor, site.bodyBrace, std::move(code)};
}

/// Puts `before`, and then a loop of the recorder or of run-time control, around the original.
std::vector<Insertion> observingSite(const std::vector<Served>& instantiations, const std::string& before) {
  const Site& site = instantiations.front().region->site;
  if (site.form == RegionForm::Statement) {
    std::string choice;
    for (const Served& served : instantiations)
      choice += inInstantiation(served, text("return {0};", recorder(served))) + " else ";
    const std::string call = site.instantiationTest.empty()
                                 ? recorder(instantiations.front())
                                 : block("[&]", choice + "return ::approxcc::Unrecorded();") + "()";
    return {at(site, Anchor::AtPragma, before + recordingLoop(call, hasBlock(instantiations)))};
  }
  // The body becomes a lambda, so that every `return` in it leads to the recorder.
  const std::string declaredType =
      site.resultIsDeduced || site.resultType.empty() ? "" : " -> " + site.resultType;
  std::string end = "};\n";
  for (const Served& served : instantiations) {
    const std::string loop = recordingLoop(recorder(served), hasBlock(instantiations));
    const std::string run = served.region->site.resultType.empty()
                                ? loop + "  approxcc_body();"
                                : blankResult("decltype(approxcc_body())") + loop +
                                      text("  {0} = approxcc_body();\nreturn {0};", kResultCode);
    const std::string recorded = block("return [&]", run) + "();";
    end += inInstantiation(served, site.isConstexpr ? "if (!__builtin_is_constant_evaluated()) " + recorded
                                                    : recorded) +
           "\n";
  }
  if (site.isConstexpr || !site.instantiationTest.empty()) end += "return approxcc_body();\n";
  return {at(site, Anchor::AfterBodyOpens,
             before + text("const auto approxcc_body = [&](){0} {{\n", declaredType)),
          at(site, Anchor::BeforeBodyCloses, end)};
}

/// Whether the region is a statement that ends by returning a value.
bool isReturningStatement(const Site& site) {
  return site.form == RegionForm::Statement && !site.returningCode.empty();
}

/// Such a statement is the rest of its function's body, so it gets what `write` gives to a function.
std::vector<Insertion> returningSite(const std::vector<Served>& instantiations,
                                     decltype(approximatingSite) write) {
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
      closing.empty() ? text("// The first round tries the model, and the second runs the original.\n"
                             "for (bool approxcc_first = true;; approxcc_first = false) if (approxcc_first) "
                             "{{\n{0}} else\n",
                             opening)
                      : text("if (true) {{\n{0}{1};\n{2}} else\n", opening, site.returningCode, closing);
  return {{site.pragma, Anchor::AtPragma, site.bodyBrace, code}};
}

} // namespace

std::vector<Insertion> approximatingSite(const std::vector<Served>& instantiations) {
  const Site& site = instantiations.front().region->site;
  if (isReturningStatement(site)) return returningSite(instantiations, approximatingSite);
  const bool isStatement = site.form == RegionForm::Statement;
  // In a template the attempts cannot be chained by `else`, so a lambda says whether one succeeded.
  const bool needsLambda = isStatement && !site.instantiationTest.empty();
  std::string attempts;
  for (const Served& served : instantiations) {
    if (!attempts.empty()) attempts += "\n";
    attempts += inInstantiation(
        served, block(attempt(served), delivery(*served.region) + (needsLambda ? "return true;\n" : "")));
  }
  if (needsLambda) attempts = block("if ([&]", attempts + "\nreturn false;") + "()) {}";
  const std::string code = captureOrder(site) + blockDeclaration(instantiations) + attempts +
                           (isStatement ? " else\n" : "\n") + deferral(instantiations);
  if (instantiations.front().isControlled) return observingSite(instantiations, code);
  return {at(site, isStatement ? Anchor::AtPragma : Anchor::AfterBodyOpens, code)};
}

std::vector<Insertion> recordingSite(const std::vector<Served>& instantiations) {
  const Site& site = instantiations.front().region->site;
  if (isReturningStatement(site)) return returningSite(instantiations, recordingSite);
  return observingSite(instantiations, captureOrder(site) + blockDeclaration(instantiations));
}

} // namespace approxcc
