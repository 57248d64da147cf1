// Resolves the names in a function's body.
#include "instructions/table.h"
#include "machine/program.h"
#include "support/failure.h"

namespace simulator {
namespace {

constexpr std::size_t kLeastOperands = 5;

class Decoder {
public:
  Decoder(const Definition& definition, Program& program, std::size_t unit)
      : program(program), unit(unit), body(parseBody(definition.body)), bindings(body.scopes.size()) {
    function.definition = &definition;
    constant(0);
  }

  Function decode() && {
    layOut();
    for (const Statement& statement : body.statements) function.code.push_back(decodeOrDefer(statement));
    rankInstructions(function.code);
    return std::move(function);
  }

private:
  struct Binding {
    Operand operand;
    Slot slot;
    bool isRange = false;
  };

  Operand constant(Word value) {
    const auto [place, isNew] = constantRows.emplace(value, function.constants.size());
    if (isNew) function.constants.emplace_back().fill(value);
    return {.row = place->second};
  }

  Operand addressOf(const Symbol& symbol) {
    if (symbol.kind == Symbol::Kind::Shared) function.sharedAddresses.push_back(symbol.address);
    if (symbol.kind == Symbol::Kind::Code) function.callees.push_back(symbol.address);
    return constant(symbol.address);
  }

  Slot bindSlot(const Variable& variable, std::size_t scope, Word& end, bool isInFrame = true) {
    const Slot slot{roundUp(end, variable.alignment), variable.size};
    end = slot.offset + slot.size;
    Operand operand = isInFrame ? Operand{kFrameAddressRow, false} : Operand{};
    operand.offset = static_cast<std::int64_t>(slot.offset);
    bindings[scope][variable.name] = {operand, slot};
    return slot;
  }

  void bind(const Variable& variable, std::size_t scope, Word& frameEnd) {
    if (variable.space == Space::Register) {
      const Operand operand{.row = variable.isRange ? 0 : function.registerCount++,
                            .isConstant = false,
                            .isPredicate = variable.type.kind == Type::Kind::Predicate};
      bindings[scope][variable.name] = {operand, {}, variable.isRange};
    } else if (variable.space == Space::Local || variable.space == Space::Parameter) {
      bindSlot(variable, scope, frameEnd);
    } else {
      const Symbol symbol = program.place(variable);
      if (!variable.initial.empty()) program.initialise(variable, symbol, unit);
      bindings[scope][variable.name] = {addressOf(symbol)};
    }
  }

  void layOut() {
    const Definition& definition = *function.definition;
    std::vector<Word> ends(body.scopes.size());
    Word argumentsEnd = 0;
    for (const Variable& parameter : definition.parameters)
      function.parameters.push_back(
          bindSlot(parameter, 0, definition.isKernel ? argumentsEnd : ends[0], !definition.isKernel));
    for (const Variable& result : definition.results)
      function.results.push_back(bindSlot(result, 0, ends[0]));
    for (std::size_t scope = 0; scope < body.scopes.size(); ++scope) {
      if (scope > 0) ends[scope] = ends[body.scopes[scope].parent];
      for (const Variable& variable : body.scopes[scope].variables) bind(variable, scope, ends[scope]);
      function.frameBytes = std::max(function.frameBytes, ends[scope]);
    }
  }

  /// A register of a range gets its row here, when it is first used.
  const Binding* find(std::string_view name, int scope) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (; scope >= 0; scope = body.scopes[scope].parent) {
      auto& names = bindings[scope];
      if (const auto found = names.find(name); found != names.end()) return &found->second;
      if (const auto range = names.find(stem); range != names.end() && range->second.isRange) {
        Binding& binding = names[name] = {range->second.operand};
        binding.operand.row = function.registerCount++;
        return &binding;
      }
    }
    return nullptr;
  }

  Operand operandOf(const Term& term, int scope, Type type) {
    if (term.isNumber()) return constant(valueOf(term, type) + term.offset);
    if (term.text == "_") return {kDiscardRow, false};
    if (term.text == "WARP_SZ") return constant(kLanes);
    Operand operand;
    if (const Binding* binding = find(term.text, scope))
      operand = binding->operand;
    else if (const Symbol* symbol = program.lookUp(term.text, unit))
      operand = addressOf(*symbol);
    else
      unsupported("operand", term.text);
    operand.offset += term.offset;
    operand.isNegated = term.isNegated;
    return operand;
  }

  void addTargets(std::string_view name, int scope, Instruction& instruction) const {
    for (; scope >= 0; scope = body.scopes[scope].parent) {
      const Scope& names = body.scopes[scope];
      if (names.labels.contains(name)) return instruction.targets.push_back(names.labels.at(name));
      if (!names.labelLists.contains(name)) continue;
      for (const Term& label : names.labelLists.at(name)) addTargets(label.text, scope, instruction);
      return;
    }
    unsupported("label", name);
  }

  /// call (results), function, (arguments), prototype
  void decodeCall(const Statement& statement, Instruction& instruction) {
    function.calls = true;
    for (const Argument& argument : statement.arguments) {
      const bool isPastCallee = !instruction.operands.empty();
      for (const Term& term : argument.terms) {
        if (argument.opener == '(') {
          const Binding* binding = find(term.text, statement.scope);
          if (!binding || binding->slot.size == 0) unsupported("argument", term.text);
          (isPastCallee ? instruction.arguments : instruction.results).push_back(binding->slot);
        } else if (!isPastCallee) {
          instruction.operands.push_back(operandOf(term, statement.scope, {}));
        }
      }
    }
  }

  void decodeOperands(const Statement& statement, Instruction& instruction) {
    for (std::size_t i = 0; i < statement.arguments.size(); ++i) {
      const Argument& argument = statement.arguments[i];
      if (instruction.flow == Flow::Branch && i + 1 == statement.arguments.size())
        return addTargets(argument.terms.at(0).text, statement.scope, instruction);
      if (argument.opener == '[') instruction.addressIndex = instruction.operands.size();
      if (i < instruction.argumentSizes.size()) instruction.argumentSizes[i] = argument.terms.size();
      if (argument.second) instruction.second = operandOf(*argument.second, statement.scope, {});
      for (const Term& term : argument.terms) {
        if (const Handler read = specialRegisterReader(term.text);
            read && statement.opcode.starts_with("mov"))
          instruction.run = read;
        else
          instruction.operands.push_back(operandOf(term, statement.scope, instruction.modes.source()));
      }
    }
  }

  /// Only a kernel's own parameters lie outside its frame.
  bool isParameterInFrame(const Instruction& instruction) const {
    const Operand& address = instruction.operands[instruction.addressIndex];
    return !function.definition->isKernel || (!address.isConstant && address.row == kFrameAddressRow);
  }

  /// What the simulator lacks is an error only if it is reached.
  Instruction decodeOrDefer(const Statement& statement) {
    Instruction instruction{.text = statement.text, .opcode = statement.opcode, .sources = statement.sources};
    if (statement.guard) instruction.guard = operandOf(*statement.guard, statement.scope, {});
    try {
      decodeOpcode(instruction);
      if (instruction.flow == Flow::Call)
        decodeCall(statement, instruction);
      else
        decodeOperands(statement, instruction);
    } catch (const Failure&) {
      instruction.run = [](Warp&, const Instruction& self) { unsupported("instruction", self.opcode); };
      instruction.meeting = Meeting::None;
    }
    instruction.operandCount = instruction.operands.size();
    instruction.operands.resize(std::max(instruction.operands.size() + 1, kLeastOperands));
    if (instruction.modes.space == Space::Parameter && isParameterInFrame(instruction))
      instruction.modes.space = Space::Local;
    return instruction;
  }

  Program& program;
  std::size_t unit;
  Body body;
  std::vector<std::map<std::string_view, Binding>> bindings;
  std::map<Word, unsigned> constantRows;
  Function function;
};

} // namespace

Function decode(const Definition& definition, Program& program, std::size_t unit) {
  if (definition.body.empty()) return {.definition = &definition};
  return Decoder(definition, program, unit).decode();
}

} // namespace simulator
