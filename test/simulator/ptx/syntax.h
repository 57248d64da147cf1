// PTX as it is written. Every view points into the text that was parsed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace simulator {

using Word = std::uint64_t;

/// Constant memory counts as global.
enum class Space : std::uint8_t { Global, Shared, Local, Parameter, Generic, Register };

struct Type {
  enum class Kind : std::uint8_t { Unsigned, Signed, Predicate, Float, BFloat, TensorFloat };
  Kind kind = Kind::Unsigned;
  std::uint8_t bits = 64; ///< Of one element.
  std::uint8_t count = 1; ///< 2 in f16x2.

  bool isFloat() const { return kind >= Kind::Float; }
  unsigned bytes() const { return bits * count / 8; }
};

/// Both take a name without its dot.
std::optional<Type> typeNamed(std::string_view name);
std::optional<Space> spaceNamed(std::string_view name);

/// A number, or a name with an offset.
struct Term {
  std::string_view text;
  std::int64_t offset = 0;
  bool isNegated = false; ///< By `-` or `!`.
  Word byteMask = 0;      ///< In an initialiser, the one byte of an address that is meant.

  bool isNumber() const { return text[0] >= '0' && text[0] <= '9'; }
};

struct Variable {
  std::string_view name;
  Space space = Space::Global;
  Type type;
  Word size = 0; ///< 0 for the dynamic shared array.
  Word alignment = 1;
  bool isRange = false;    ///< %r<8>
  bool isExternal = false; ///< Only declared here.
  bool isVisible = false;
  std::vector<Term> initial;
};

struct Argument {
  std::vector<Term> terms;    ///< Several in braces or parentheses.
  std::optional<Term> second; ///< After a `|`.
  char opener = 0;
};

/// From a `.loc`.
struct SourceLine {
  Word file = 0, line = 0;
};

struct Statement {
  std::string_view text, opcode;
  std::optional<Term> guard;
  std::vector<Argument> arguments;
  int scope = 0;
  std::vector<SourceLine> sources; ///< Its own, and those of the inlined calls that start here.
};

struct Scope {
  int parent = -1;
  std::vector<Variable> variables;
  std::map<std::string_view, unsigned> labels;
  std::map<std::string_view, std::vector<Term>> labelLists;
};

struct Body {
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
};

struct Definition {
  std::string_view name;
  std::string_view body; ///< Empty in a declaration.
  bool isKernel = false, isVisible = false;
  std::vector<Variable> parameters, results;
  Word maxThreads = 0, requiredThreads = 0;
};

struct Unit {
  std::vector<Variable> variables;
  std::vector<Definition> functions;
  std::map<Word, std::string_view> files;
};

/// Leaves the functions' bodies as text, since most are never called.
Unit parseUnit(std::string_view text);
Body parseBody(std::string_view text);

/// The bits of a number, as an operand of the given type.
Word valueOf(const Term& number, Type type);

} // namespace simulator
