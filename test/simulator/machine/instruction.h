// PTX as it is run.
#pragma once

#include "machine/numbers.h"

#include <array>

namespace simulator {

constexpr int kLanes = 32;
using Mask = std::uint32_t;
constexpr Mask kAllLanes = ~Mask{0};

/// One register or constant, in every lane.
using Row = std::array<Word, kLanes>;

/// The registers that every function has. Row 0 of its constants is zero.
constexpr unsigned kFrameAddressRow = 0, kDiscardRow = 1, kCarryRow = 2, kReservedRows = 3;

struct Operand {
  unsigned row = 0;
  bool isConstant = true, isNegated = false, isPredicate = false;
  std::int64_t offset = 0;
};

/// How two numbers compare.
enum Relation : std::uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// What the words of an opcode say.
struct Modes {
  std::array<Type, 4> types;
  std::uint8_t typeCount = 0;
  Space space = Space::Generic;
  Rounding rounding = Rounding::Nearest;
  std::uint8_t relations = 0; ///< Those for which a comparison holds.
  std::uint8_t truthTable =
      0; ///< Bit 2p + c joins a comparison p with a further operand c. 0 if there is none.
  std::uint8_t vector = 1;
  std::uint8_t m = 0, n = 0, k = 0;
  bool toWhole = false, flushes = false, saturates = false, staysFinite = false, rectifies = false;
  bool keepsNan = false, xorsSigns = false, transposes = false, isColumnMajor = false, isAligned = false;
  bool setsCarry = false, polls = false;

  Type type() const { return types[0]; }
  Type source() const { return types[typeCount > 1 ? 1 : 0]; }
  bool isPlain() const { return rounding == Rounding::Nearest && !flushes && !saturates && !rectifies; }
};

/// A parameter's place, in a frame or among a kernel's arguments.
struct Slot {
  Word offset = 0, size = 0;
};

class Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&);

enum class Flow : std::uint8_t { Next, Branch, Call, Leave };

/// Which lanes must arrive before an instruction runs: none, those of its last operand, or all 32.
enum class Meeting : std::uint8_t { None, Members, Whole };

struct Instruction {
  Handler run = nullptr;
  std::vector<Operand> operands; ///< With vectors flattened, and padded with zeros.
  std::optional<Operand> guard;
  Operand second{kDiscardRow, false}; ///< The result after a `|`.
  Modes modes;
  Flow flow = Flow::Next;
  Meeting meeting = Meeting::None;
  bool endsBlock = false;
  std::uint8_t cycles = 1;
  std::uint8_t operandCount = 0, addressIndex = 0;
  std::array<std::uint8_t, 4> argumentSizes{}; ///< How many operands each of the first arguments has.
  unsigned rank = 0;                           ///< Of a warp's paths, that with the lowest runs first.
  std::vector<unsigned> targets;
  std::vector<Slot> arguments, results; ///< Of a call.
  std::string_view text, opcode;
  std::vector<SourceLine> sources;
  mutable bool hasRun = false;
};

struct Function {
  const Definition* definition = nullptr;
  std::vector<Instruction> code; ///< Empty if the driver supplies the function.
  std::vector<Row> constants;
  unsigned registerCount = kReservedRows;
  Word frameBytes = 0; ///< Local variables and the parameters of calls.
  std::vector<Slot> parameters, results;
  std::vector<Word> callees, sharedAddresses;
  bool calls = false;
};

/// Sets `rank` and `endsBlock`, so that lanes that part meet again as early as they can.
void rankInstructions(std::vector<Instruction>& code);

} // namespace simulator
