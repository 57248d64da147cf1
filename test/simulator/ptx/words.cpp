#include "ptx/syntax.h"

#include <bit>
#include <cstdlib>
#include <string>

namespace simulator {
namespace {

using enum Type::Kind;

constexpr std::pair<std::string_view, Type> kTypes[] = {
    {"b8", {Unsigned, 8}},    {"b16", {Unsigned, 16}},     {"b32", {Unsigned, 32}},
    {"b64", {Unsigned, 64}},  {"u8", {Unsigned, 8}},       {"u16", {Unsigned, 16}},
    {"u32", {Unsigned, 32}},  {"u64", {Unsigned, 64}},     {"s8", {Signed, 8}},
    {"s16", {Signed, 16}},    {"s32", {Signed, 32}},       {"s64", {Signed, 64}},
    {"f16", {Float, 16}},     {"f16x2", {Float, 16, 2}},   {"f32", {Float, 32}},
    {"f64", {Float, 64}},     {"bf16x2", {BFloat, 16, 2}}, {"bf16", {BFloat, 16}},
    {"pred", {Predicate, 1}}, {"tf32", {TensorFloat, 32}}};

constexpr std::pair<std::string_view, Space> kSpaces[] = {
    {"global", Space::Global},      {"const", Space::Global}, {"shared", Space::Shared},
    {"shared::cta", Space::Shared}, {"local", Space::Local},  {"param", Space::Parameter},
    {"reg", Space::Register}};

} // namespace

std::optional<Type> typeNamed(std::string_view name) {
  for (const auto& [spelling, type] : kTypes)
    if (spelling == name) return type;
  return std::nullopt;
}

std::optional<Space> spaceNamed(std::string_view name) {
  for (const auto& [spelling, space] : kSpaces)
    if (spelling == name) return space;
  return std::nullopt;
}

Word valueOf(const Term& number, Type type) {
  const std::string text(number.text);
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  double real = 0;
  if (prefix == 'f' || prefix == 'd') {
    const Word bits = std::strtoull(text.c_str() + 2, nullptr, 16);
    const int width = prefix == 'f' ? 32 : 64;
    if (!type.isFloat() || type.bits == width) return bits ^ Word{number.isNegated} << (width - 1);
    real =
        prefix == 'f' ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  } else if (text.find('.') != std::string::npos) {
    real = std::strtod(text.c_str(), nullptr);
  } else {
    const Word whole =
        prefix == 'b' ? std::strtoull(text.c_str() + 2, nullptr, 2) : std::strtoull(text.c_str(), nullptr, 0);
    return number.isNegated ? -whole : whole;
  }
  if (number.isNegated) real = -real;
  return type.bits == 64 ? std::bit_cast<Word>(real) : std::bit_cast<std::uint32_t>(static_cast<float>(real));
}

} // namespace simulator
