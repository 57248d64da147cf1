#pragma once

#include "machine/instruction.h"
#include "ptx/fat_binary.h"

#include <memory>
#include <set>

namespace simulator {

/// Each shared variable has a range of addresses to itself, so that an overrun faults. Range 0 is the dynamic one.
constexpr int kSharedRangeBits = 19;
/// Beyond the low bits of any static variable, which are all that a matrix descriptor has.
constexpr Word kDynamicSharedStart = 1 << 16;

struct Symbol {
  enum class Kind : std::uint8_t { Global, Shared, Code };
  Kind kind;
  Word address, size;
};

/// A fat binary, linked and loaded on one device.
class Program {
public:
  Program(FatBinary binary, int device);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// As a unit sees it. Null if there is none.
  const Symbol* lookUp(std::string_view name, std::size_t unit) const;
  /// As the host sees it.
  const Symbol& exported(std::string_view name) const;

  /// Decodes it on first use.
  const Function& functionAt(Word address);
  Word staticSharedBytes(const Function& kernel);
  /// Each `FILE:LINE` of which an instruction has run so far. Empty without -lineinfo or -G.
  std::set<std::string> linesThatRan() const;

  const Symbol& sharedVariable(Word range) const { return sharedVariables[range]; }
  Word sharedVariableCount() const { return sharedVariables.size(); }
  /// Gives a variable its storage. Those inside a function come here when it is decoded.
  Symbol place(const Variable& variable);
  void initialise(const Variable& variable, const Symbol& symbol, std::size_t unit) const;

  const FatBinary binary;
  const int device;

private:
  struct Code {
    const Definition* definition;
    std::size_t unit;
    std::unique_ptr<Function> decoded;
  };
  using Names = std::map<std::string_view, Symbol>;

  void define(std::size_t unit);
  void declare(const Definition& definition, std::size_t unit);

  std::vector<Unit> units;
  std::vector<Names> privateNames;
  Names visibleNames;
  std::vector<Code> functions;
  std::vector<Symbol> sharedVariables{{Symbol::Kind::Shared, kDynamicSharedStart, 0}};
};

Function decode(const Definition& definition, Program& program, std::size_t unit);

} // namespace simulator
