#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// A region's code with its classes, pointers and templates taken away: numbers, arrays of numbers, loops and branches.
// Expressions have no effects, and no two things share a name. The whole is a Block that ends with each Output.

namespace approxcc::routine {

enum class Type : std::uint8_t {
  Void,
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double
};

constexpr bool isReal(Type type) { return type == Type::Float || type == Type::Double; }

enum class Kind : std::uint8_t {
  // Expressions.
  Literal,
  /// `whole` is its index.
  Input,
  Variable,
  /// Of an Array or a Table, at its child.
  Element,
  /// `name` spells it as C++ does.
  Operator,
  /// Of the toolkit's function, named as for double.
  Call,
  /// Of a Function.
  Invoke,
  Convert,
  /// A condition and two values.
  Choice,
  /// A value that decides only addresses and whether outputs are stored. A finished routine has none.
  Unknown,

  // Statements.
  /// With a first value, or none.
  Declare,
  /// `whole` is its size.
  Array,
  /// An array of literals.
  Table,
  /// Declarations of its parameters, then its Block. It uses no variable from outside.
  Function,
  /// A Variable or an Element, and a value.
  Assign,
  /// `whole` is its index.
  Output,
  Block,
  /// A Block that a Return without a value leaves.
  Scope,
  /// A condition and two Blocks.
  If,
  /// See kSetup. `whole` is kUnrolled, the count of a `#pragma unroll`, or 0.
  Loop,
  Break,
  Continue,
  Return,
};

/// The children of a Loop. All but the condition are Blocks.
inline constexpr std::size_t kSetup = 0;
inline constexpr std::size_t kCondition = 1;
inline constexpr std::size_t kStep = 2;
inline constexpr std::size_t kBody = 3;
inline constexpr std::int64_t kUnrolled = -1;

/// How an operation is computed.
enum class Mode : std::uint8_t { AsWritten, Float, Quick };

struct Node {
  Kind kind = Kind::Block;
  Type type = Type::Void;
  std::string name;
  std::vector<Node> children;
  /// A Literal has one of these, by its type.
  double real = 0;
  std::int64_t whole = 0;

  Mode mode = Mode::AsWritten;
  /// A call runs exactly if this result lies beyond the normal numbers of float.
  bool isChecked = false;
  /// Its number among the operations that have a choice of mode, or -1.
  int site = -1;

  bool operator==(const Node&) const = default;
};

/// What a value of the type keeps of the bits.
std::int64_t wrapped(std::int64_t value, Type type);

Node constant(std::int64_t value, Type type = Type::Int);
Node realConstant(double value, Type type);
/// A literal stays one, unless it goes from a real type to a whole one.
Node converted(Node value, Type type);
Node variable(std::string name, Type type);
Node operation(std::string name, Type type, std::vector<Node> operands);
Node assignment(Node target, Node value);
Node block(std::vector<Node> statements = {});

/// Parents first.
void forEach(const Node& root, const std::function<void(const Node&)>& visit);
bool any(const Node& root, const std::function<bool(const Node&)>& holds);

inline bool isJump(const Node& node) { return node.kind >= Kind::Break; }
inline bool isAccess(const Node& node) { return node.kind == Kind::Variable || node.kind == Kind::Element; }

} // namespace approxcc::routine
