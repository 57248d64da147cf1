#include "ir/formula.h"

#include <bit>
#include <set>

namespace approxcc {
namespace {

using namespace formula;

constexpr std::size_t kMaxSteps = 1024;
constexpr std::size_t kMaxTableWords = 128;
constexpr std::size_t kDigitsPerWord = 8;

constexpr auto kOperations = std::to_array<OperationTraits>({
    {kSame, "same", "{0}", "{0}"},
    {kNegate, "negate", "(-{0})", "-{0}"},
    {kNot, "not", "({0} == 0)", "not {0}", true},
    {kAbs, "abs", "::fabs({0})", "abs({0})"},
    {kSqrt, "sqrt", "::sqrt({0})", "sqrt({0})"},
    {kLog2, "log2", "rt::quickLog2({0})", "log2({0})"},
    {kFloor, "floor", "::floor({0})", "floor({0})"},
    {kTruncate, "trunc", "::trunc({0})", "trunc({0})"},
    {kIsAbsent, "absent", "", "", true},
    {kAdd, "+", "({0} + {1})", "({0} + {1})"},
    {kSubtract, "-", "({0} - {1})", "({0} - {1})"},
    {kMultiply, "*", "({0} * {1})", "({0} * {1})"},
    {kDivide, "/", "({0} / {1})", "({0} / {1})"},
    {kMin, "min", "::fmin({0}, {1})", "min({0}, {1})"},
    {kMax, "max", "::fmax({0}, {1})", "max({0}, {1})"},
    {kLess, "<", "({0} < {1})", "({0} < {1})", true},
    {kLessOrEqual, "<=", "({0} <= {1})", "({0} <= {1})", true},
    {kEqual, "==", "({0} == {1})", "({0} = {1})", true},
    {kBitAnd, "&", "::approxcc::formula::bitAnd({0}, {1})", "({0} & {1})"},
    {kSelect, "?", "({0} != 0 ? {1} : {2})", "({0} ? {1} : {2})"},
});

unsigned operandCount(const Formula::Step& step) { return Word{step.operation}.operands(); }

bool readToken(llvm::StringRef token, Formula::Step& step) {
  if (unsigned index = 0; token.consume_front("in")) {
    const bool isRead = !token.getAsInteger(10, index) && index <= UINT16_MAX;
    step = {.operation = kInput, .number = static_cast<double>(index)};
    return isRead;
  }
  auto [name, digits] = token.split(':');
  for (; !digits.empty(); digits = digits.substr(kDigitsPerWord))
    if (digits.take_front(kDigitsPerWord).getAsInteger(16, step.bits.emplace_back())) return false;
  step.isNarrow = name.consume_back("f");
  const auto* found = std::ranges::find(kOperations, std::string_view(name), &OperationTraits::token);
  if (found == kOperations.end()) return false;
  step.operation = found->operation;
  return step.bits.size() <= (step.operation == kIsAbsent ? kMaxTableWords : 0);
}

struct Phrase {
  std::string text;
  bool isCondition = false;
};

std::string unwrapped(const std::string& phrase) {
  return phrase.front() == '(' && phrase.back() == ')' ? phrase.substr(1, phrase.size() - 2) : phrase;
}

/// So many that no two of its constants look alike.
int digitsFor(const Formula& formula) {
  constexpr int kUsualDigits = 6, kAllDigits = 17;
  std::set<double> constants;
  for (const Formula::Step& step : formula.steps)
    if (step.operation == kConstant) constants.insert(step.number);
  for (int digits = kUsualDigits; digits < kAllDigits; ++digits) {
    std::set<std::string> shown;
    for (const double constant : constants) shown.insert(withDigits(constant, digits));
    if (shown.size() == constants.size()) return digits;
  }
  return kAllDigits;
}

Phrase phraseOf(const Formula& formula, std::span<const std::string> inputs, int digits) {
  const Formula::Step& last = formula.steps.back();
  if (last.operation == kConstant) return {withDigits(last.number, digits)};
  if (last.operation == kInput) return {inputs[static_cast<std::size_t>(last.number)]};
  if (last.operation == kIsAbsent) {
    llvm::SmallVector<std::string> names;
    for (const Formula::Step& step : formula.steps)
      if (step.operation == kInput &&
          !llvm::is_contained(names, inputs[static_cast<std::size_t>(step.number)]))
        names.push_back(inputs[static_cast<std::size_t>(step.number)]);
    return {text("no sample is near in {0}", llvm::join(names, ", ")), true};
  }
  std::vector<Phrase> parts;
  for (const Formula& operand : formula.operands()) parts.push_back(phraseOf(operand, inputs, digits));
  if ((last.operation == kMin || last.operation == kMax) && parts[0].isCondition && parts[1].isCondition) {
    const auto bare = [](const Phrase& part) {
      return llvm::StringRef(part.text).contains(" or ") ? part.text : unwrapped(part.text);
    };
    return {text("({0} {1} {2})", bare(parts[0]), last.operation == kMin ? "and" : "or", bare(parts[1])),
            true};
  }
  const OperationTraits& traits = traitsOf(last.operation);
  std::vector<std::string> texts;
  llvm::transform(parts, std::back_inserter(texts), std::mem_fn(&Phrase::text));
  return {filledIn(traits.words, texts), traits.isCondition};
}

} // namespace

const OperationTraits& traitsOf(Operation operation) {
  return *std::ranges::find(kOperations, operation, &OperationTraits::operation);
}

std::string filledIn(std::string pattern, const std::vector<std::string>& operands) {
  for (std::size_t at = pattern.size(); at-- != 0;)
    if (pattern[at] == '{') pattern.replace(at, 3, operands[pattern[at + 1] - '0']);
  return pattern;
}

Formula Formula::input(std::size_t index) {
  return {{{.operation = kInput, .number = static_cast<double>(index)}}};
}

Formula Formula::of(Operation operation, bool isNarrow, const std::vector<Formula>& operands) {
  Formula result;
  for (const Formula& operand : operands) {
    if (operand.isEmpty()) return {};
    llvm::append_range(result.steps, operand.steps);
  }
  result.steps.push_back({operation, isNarrow});
  return result;
}

std::vector<Formula> Formula::operands() const {
  std::vector<Formula> found(operandCount(steps.back()));
  auto end = steps.end() - 1;
  for (Formula& operand : llvm::reverse(found)) {
    auto begin = end;
    for (unsigned missing = 1; missing != 0;) missing += operandCount(*--begin) - 1;
    operand.steps.assign(begin, std::exchange(end, begin));
  }
  return found;
}

std::vector<unsigned> Formula::words() const {
  std::vector<unsigned> words;
  for (const Step& step : steps) {
    const auto number =
        static_cast<unsigned>(step.operation == kInput ? step.number : static_cast<double>(step.bits.size()));
    words.push_back(step.operation | (step.isNarrow ? 0x100U : 0) | number << 16U);
    if (step.operation == kConstant)
      llvm::append_range(words, std::bit_cast<std::array<unsigned, 2>>(step.number));
    llvm::append_range(words, step.bits);
  }
  words.push_back(kEnd);
  return words;
}

bool Formula::isWhole(std::size_t inputs) const {
  const std::vector<unsigned> alone = words();
  const std::vector<unsigned> beside = anyOf(std::array{constant(0), *this}).words();
  return !isEmpty() && formula::isWhole(alone.data(), alone.size(), inputs) &&
         formula::isWhole(beside.data(), beside.size(), inputs);
}

Formula anyOf(std::span<const Formula> conditions) {
  if (conditions.empty()) return {};
  Formula any = conditions.front();
  for (const Formula& condition : conditions.subspan(1)) any = Formula::of(kMax, true, {any, condition});
  return any;
}

std::string describeFormula(const Formula& formula, std::span<const std::string> inputs) {
  return unwrapped(phraseOf(formula, inputs, digitsFor(formula)).text);
}

json::Value toJSON(const Formula& formula) {
  json::Array tokens;
  for (const Formula::Step& step : formula.steps) {
    if (step.operation == kConstant) {
      tokens.emplace_back(step.number);
    } else if (step.operation == kInput) {
      tokens.emplace_back(text("in{0}", static_cast<unsigned>(step.number)));
    } else {
      std::string token = text("{0}{1}{2}", traitsOf(step.operation).token, step.isNarrow ? "f" : "",
                               step.bits.empty() ? "" : ":");
      for (const unsigned word : step.bits) token += text("{0:x-8}", word);
      tokens.emplace_back(std::move(token));
    }
  }
  return tokens;
}

bool fromJSON(const json::Value& value, Formula& formula, json::Path path) {
  const auto readStep = [](const json::Value& token, Formula::Step& step, json::Path place) {
    if (!token.getAsString()) return finiteNumber(token, step.number, place);
    return require(readToken(*token.getAsString(), step), place, "expected an input or an operation");
  };
  return arrayOf(readStep)(value, formula.steps, path) &&
         require(formula.steps.size() <= kMaxSteps, path, "expected up to 1024 steps");
}

} // namespace approxcc
