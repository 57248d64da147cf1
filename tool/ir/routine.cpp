#include "ir/routine.h"

#include <algorithm>

namespace approxcc::routine {

std::int64_t wrapped(std::int64_t value, Type type) {
  switch (type) {
  case Type::Bool: return value != 0 ? 1 : 0;
  case Type::Int8: return static_cast<std::int8_t>(value);
  case Type::UInt8: return static_cast<std::uint8_t>(value);
  case Type::Int16: return static_cast<std::int16_t>(value);
  case Type::UInt16: return static_cast<std::uint16_t>(value);
  case Type::Int: return static_cast<std::int32_t>(value);
  case Type::UInt: return static_cast<std::uint32_t>(value);
  default: return value;
  }
}

Node constant(std::int64_t value, Type type) {
  if (isReal(type)) return realConstant(static_cast<double>(value), type);
  return {.kind = Kind::Literal, .type = type, .whole = wrapped(value, type)};
}

Node realConstant(double value, Type type) {
  return {
      .kind = Kind::Literal, .type = type, .real = type == Type::Float ? static_cast<float>(value) : value};
}

Node converted(Node value, Type type) {
  if (value.type == type) return value;
  if (value.kind == Kind::Literal && isReal(value.type) && isReal(type))
    return realConstant(value.real, type);
  if (value.kind == Kind::Literal && !isReal(value.type) && (value.type != Type::ULong || value.whole >= 0))
    return constant(value.whole, type);
  Node result{Kind::Convert, type};
  result.children.push_back(std::move(value));
  return result;
}

Node variable(std::string name, Type type) { return {Kind::Variable, type, std::move(name)}; }

Node operation(std::string name, Type type, std::vector<Node> operands) {
  return {Kind::Operator, type, std::move(name), std::move(operands)};
}

Node assignment(Node target, Node value) {
  const Type type = target.type;
  return {.kind = Kind::Assign, .children = {std::move(target), converted(std::move(value), type)}};
}

Node block(std::vector<Node> statements) { return {.children = std::move(statements)}; }

void forEach(const Node& root, const std::function<void(const Node&)>& visit) {
  visit(root);
  for (const Node& child : root.children) forEach(child, visit);
}

bool any(const Node& root, const std::function<bool(const Node&)>& holds) {
  return holds(root) ||
         std::ranges::any_of(root.children, [&](const Node& child) { return any(child, holds); });
}

} // namespace approxcc::routine
