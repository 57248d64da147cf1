#include "analysis/call/hazards.h"

#include "analysis/call/formulas.h"

namespace approxcc {
namespace {

using namespace formula;

/// Of each kind. An unrolled loop can make any number.
constexpr std::size_t kMostNoted = 1024;
constexpr std::size_t kMostBranches = 128;
constexpr std::size_t kMostSeams = 48;
/// No formula has room for more.
constexpr std::size_t kMostTurns = 32;

template <class Value> void note(std::set<Value>& known, const Value& value) {
  if (known.size() < kMostNoted) known.insert(value);
}

/// With inputs for slots. Nothing if it reads no input, or a slot that is none.
std::optional<Formula> inInputs(Formula formula, const std::vector<std::size_t>& inputSlots) {
  bool readsInput = false;
  for (Formula::Step& step : formula.steps) {
    if (step.operation != kInput) continue;
    const auto found = llvm::find(inputSlots, static_cast<std::size_t>(step.number));
    if (found == inputSlots.end()) return std::nullopt;
    step.number = static_cast<double>(found - inputSlots.begin());
    readsInput = true;
  }
  return readsInput ? std::optional(std::move(formula)) : std::nullopt;
}

/// The shortest come first.
void append(std::vector<Formula>& list, const std::set<Formula>& formulas,
            const std::vector<std::size_t>& inputSlots, std::size_t most) {
  std::multimap<std::size_t, Formula> bySize;
  for (const Formula& formula : formulas)
    if (const std::optional<Formula> renamed = inInputs(formula, inputSlots))
      bySize.emplace(formula.steps.size(), *renamed);
  for (const auto& [size, formula] : bySize)
    if (list.size() < most && !llvm::is_contained(list, formula)) list.push_back(formula);
}

} // namespace

void HazardLog::noteConstant(double value) {
  if (value != 0 && std::isfinite(value)) note(constants, std::abs(value));
}

void HazardLog::noteBranch(const Route& route) {
  if (branches.size() >= kMostNoted) return;
  Formula taken;
  // A turn that has no formula is left out, which only widens the condition.
  for (const Turn& turn : llvm::reverse(llvm::ArrayRef(route).take_back(kMostTurns))) {
    Formula own = formulaOf(*turn.condition);
    if (!turn.taken) own = unaryFormula("!", own, kBool);
    if (const Formula both = taken.isEmpty() ? own : binaryFormula("&&", own, taken, kBool);
        !both.isEmpty()) {
      taken = both;
      note(branches, taken);
    }
    if (taken.isEmpty()) return;
  }
}

void HazardLog::noteValue(const Scalar& value) {
  if (!value.term || value.term->formula.isEmpty()) return;
  Formula formula = value.term->formula;
  const Formula::Step last = formula.steps.back();
  const std::vector<Formula> operands = formula.operands();
  const NumberType real{static_cast<std::uint8_t>(last.isNarrow ? 32 : 64), true, true};
  switch (last.operation) {
  case kConstant: noteConstant(last.number); break;
  case kAbs:
  case kSqrt:
  case kDivide: note(sharpSeams, operands.back()); break;
  case kMin:
  case kMax:
  case kLess:
  case kLessOrEqual: note(sharpSeams, binaryFormula("-", operands[0], operands[1], real)); break;
  case kAdd:
  case kSubtract: note(differences, formula); break;
  default: break;
  }
}

Hazards HazardLog::among(const std::vector<std::size_t>& inputSlots) const {
  Hazards hazards{.constants = {constants.begin(), constants.end()}};
  append(hazards.branches, branches, inputSlots, kMostBranches);
  append(hazards.seams, sharpSeams, inputSlots, kMostSeams);
  append(hazards.seams, differences, inputSlots, kMostSeams);
  return hazards;
}

} // namespace approxcc
