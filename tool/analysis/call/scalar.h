#pragma once

#include "ir/formula.h"

#include <bitset>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// The values of abstract execution: what is known of a number or a pointer without running the region.
namespace approxcc {

/// A source is a scalar that the region reads from outside itself.
inline constexpr std::size_t kMaxSources = 512;
using Sources = std::bitset<kMaxSources>;

struct NumberType {
  /// 1 for bool.
  std::uint8_t bits = 32;
  bool isSigned = true;
  bool isReal = false;

  bool operator==(const NumberType&) const = default;
};
inline constexpr NumberType kBool{1, false, false};
inline constexpr NumberType kInt{32, true, false};
inline constexpr NumberType kLong{64, true, false};

std::string_view typeName(NumberType type);

/// C++ text, with how loosely its outermost operator binds: 0 for none.
struct Text {
  std::string text;
  int looseness = 0;
};
inline constexpr int kUnaryLooseness = 1;
/// In parentheses if it is looser than that.
std::string within(const Text& inner, int looseness = 0);

/// An operand of a chain of `&&`.
struct Conjunct {
  std::string code;
  Sources sources;
  Formula formula;
};

/// An expression that generated code can evaluate at the region's start.
struct Term {
  Text code;
  /// For people: it leaves out `this->`, `*` and harmless casts.
  Text name;
  unsigned size = 1;
  /// Issue slots of the functions that it calls.
  double cost = 0;
  /// Empty unless the outermost operator is `&&`.
  std::vector<Conjunct> conjuncts;
  /// Its inputs are sources. Empty if it has an operation that formulas lack.
  Formula formula;
};

/// Where a pointer points.
struct Place {
  int object = 0;
  /// In bytes.
  std::int64_t offset = 0;
  /// The bytes of the array that the pointer came from. Equal when there is none.
  std::int64_t arrayBegin = 0;
  std::int64_t arrayEnd = 0;
  /// The offset is not known: it depends on `indexSources`.
  bool isAnywhere = false;
  Sources indexSources;

  bool operator==(const Place&) const = default;
};

struct Scalar;

struct Target {
  /// When the pointer points here. Null for a pointer's only target.
  std::shared_ptr<const Scalar> guard;
  Place place;
};

/// An integer constant, or a term plus a constant, or a pointer, or opaque: then only its sources are known.
struct Scalar {
  Sources sources;
  NumberType type;
  bool isConstant = false;
  std::shared_ptr<const Term> term;
  /// The constant's value, or what is added to the term.
  std::int64_t addend = 0;
  std::vector<Target> targets;

  static Scalar constant(std::int64_t value, NumberType type);
  static Scalar opaque(const Sources& sources, NumberType type = kInt) { return {sources, type}; }
  static Scalar symbolic(Term term, const Sources& sources, NumberType type);
  static Scalar pointer(const Place& place) { return {.type = kLong, .targets = {{nullptr, place}}}; }

  [[nodiscard]] bool isExpressible() const { return isConstant || term; }
  [[nodiscard]] bool is(std::int64_t value) const { return isConstant && addend == value; }
  /// With the addend. Only for an expressible scalar.
  [[nodiscard]] Term spelt() const;
};

bool operator==(const Scalar& a, const Scalar& b);

/// `op` is the operator as C++ spells it. Operands have had the usual conversions.
Scalar applyBinary(std::string_view op, const Scalar& left, const Scalar& right, NumberType result);
Scalar applyUnary(std::string_view op, const Scalar& operand);
Scalar applyFunction(const std::string& name, const std::vector<Scalar>& arguments, NumberType result,
                     double cost);
/// Names a function's result by the call, where its own name would be a chain of `?:`.
Scalar namedAsCall(Scalar result, const std::string& function, const std::vector<Scalar>& arguments);
Scalar convert(const Scalar& value, NumberType to);

/// `condition ? whenTrue : whenFalse`.
Scalar select(const Scalar& condition, const Scalar& whenTrue, const Scalar& whenFalse);

/// Covers both values, and reaches a fixed point when it is repeated. `control` decides between them.
Scalar widen(const Scalar& a, const Scalar& b, const Sources& control);

/// What must all hold for a condition that is a term to hold.
std::vector<Conjunct> conjunctsOf(const Scalar& condition);

/// All that a value depends on, a pointer's choice of target included.
Sources dependencies(const Scalar& value);

} // namespace approxcc
