#include "machine/program.h"

#include "machine/memory.h"
#include "support/failure.h"

#include <algorithm>
#include <cstring>

namespace simulator {
namespace {

constexpr Word kFirstFunctionAddress = 0x1000;

void addMissing(std::vector<Word>& set, const std::vector<Word>& more) {
  for (const Word word : more)
    if (std::ranges::find(set, word) == set.end()) set.push_back(word);
}

} // namespace

Program::Program(FatBinary contents, int device) : binary(std::move(contents)), device(device) {
  for (const std::string& text : binary.units) units.push_back(parseUnit(text));
  privateNames.resize(units.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit) define(unit);
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const Definition& definition : units[unit].functions)
      if (!lookUp(definition.name, unit)) declare(definition, unit);
  }
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const Variable& variable : units[unit].variables)
      if (!variable.initial.empty()) initialise(variable, *lookUp(variable.name, unit), unit);
  }
}

void Program::define(std::size_t unit) {
  for (const Variable& variable : units[unit].variables) {
    Names& names = variable.isVisible ? visibleNames : privateNames[unit];
    const bool isDynamic = variable.space == Space::Shared && variable.size == 0;
    if ((isDynamic || !variable.isExternal) && !names.contains(variable.name))
      names.emplace(variable.name, place(variable));
  }
  for (const Definition& definition : units[unit].functions)
    if (!definition.body.empty()) declare(definition, unit);
}

void Program::declare(const Definition& definition, std::size_t unit) {
  Names& names = definition.isVisible ? visibleNames : privateNames[unit];
  names.emplace(definition.name, Symbol{Symbol::Kind::Code, kFirstFunctionAddress + functions.size(), 0});
  functions.push_back({&definition, unit, nullptr});
}

Symbol Program::place(const Variable& variable) {
  if (variable.space == Space::Shared) {
    if (variable.size == 0) return sharedVariables[0];
    // No better aligned than it asks to be.
    const Word address = (sharedVariables.size() << kSharedRangeBits) + variable.alignment;
    return sharedVariables.emplace_back(Symbol{Symbol::Kind::Shared, address, variable.size});
  }
  const Allocation& allocation = memory().allocate(variable.size, Allocation::Kind::Variable, device);
  std::memset(allocation.data, 0, allocation.size);
  return {Symbol::Kind::Global, allocation.address, allocation.size};
}

void Program::initialise(const Variable& variable, const Symbol& symbol, std::size_t unit) const {
  const Word size = variable.type.bytes();
  std::byte* place = memory().reach(symbol.address, size * variable.initial.size()).data;
  for (const Term& term : variable.initial) {
    const Symbol* target = term.isNumber() ? nullptr : lookUp(term.text, unit);
    if (!target && !term.isNumber()) unsupported("initial value", term.text);
    Word value = target ? target->address + term.offset : valueOf(term, variable.type);
    if (term.byteMask != 0) value >>= std::countr_zero(term.byteMask);
    std::memcpy(place, &value, size);
    place += size;
  }
}

const Symbol* Program::lookUp(std::string_view name, std::size_t unit) const {
  for (const Names* names : {&privateNames[unit], &visibleNames})
    if (const auto found = names->find(name); found != names->end()) return &found->second;
  return nullptr;
}

const Symbol& Program::exported(std::string_view name) const {
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    if (const Symbol* symbol = lookUp(name, unit)) return *symbol;
  fail(cudaErrorSymbolNotFound, "the PTX has no " + std::string(name));
}

const Function& Program::functionAt(Word address) {
  require(address - kFirstFunctionAddress < functions.size(), cudaErrorInvalidPc,
          "call through a bad pointer");
  Code& code = functions[address - kFirstFunctionAddress];
  if (!code.decoded) code.decoded = std::make_unique<Function>(decode(*code.definition, *this, code.unit));
  return *code.decoded;
}

Word Program::staticSharedBytes(const Function& kernel) {
  std::vector<Word> callees, addresses;
  const Function* function = &kernel;
  for (std::size_t next = 0; function; ++next) {
    addMissing(callees, function->callees);
    addMissing(addresses, function->sharedAddresses);
    function = next < callees.size() ? &functionAt(callees[next]) : nullptr;
  }
  Word bytes = 0;
  for (const Word address : addresses) bytes += sharedVariables[address >> kSharedRangeBits].size;
  return bytes;
}

std::set<std::string> Program::linesThatRan() const {
  std::set<std::string> lines;
  for (const Code& code : functions) {
    if (!code.decoded) continue;
    const auto& files = units[code.unit].files;
    for (const Instruction& instruction : code.decoded->code) {
      if (!instruction.hasRun) continue;
      for (const SourceLine& source : instruction.sources)
        if (const auto file = files.find(source.file); file != files.end())
          lines.insert(std::string(file->second) + ":" + std::to_string(source.line));
    }
  }
  return lines;
}

} // namespace simulator
