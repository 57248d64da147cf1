// Floating-point arithmetic. The approximate instructions are more exact here than on a GPU.
#include "instructions/table.h"

#include <cfenv>
#include <cmath>

namespace simulator {
namespace {

template <class Real> using Arithmetic = Real (*)(Real, Real, Real);

constexpr int kHostRoundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

/// 16-bit types compute in double. The compiler cannot move a call through a pointer past a change of rounding.
[[gnu::noinline]] void inAnyMode(Arithmetic<float> single, Arithmetic<double> wide, Warp& warp,
                                 const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  const Type type = modes.type();
  const Sources from(warp, instruction);
  Row& result = warp.write(instruction.operands[0]);
  if (modes.rounding != Rounding::Nearest) std::fesetround(kHostRoundings[static_cast<int>(modes.rounding)]);
  forLanes(warp.active, [&](int lane) {
    Word bits = 0;
    for (int element = 0; element < type.count; ++element) {
      const double a = readElement(from.a[lane], element, type, modes),
                   b = readElement(from.b[lane], element, type, modes),
                   c = readElement(from.c[lane], element, type, modes);
      bits |= finishElement(type.bits == 32 ? single(a, b, c) : wide(a, b, c), modes) << element * type.bits;
    }
    result[lane] = bits;
  });
  if (modes.rounding != Rounding::Nearest) std::fesetround(FE_TONEAREST);
}

template <auto kCompute> void rare(Warp& warp, const Instruction& instruction) {
  inAnyMode(kCompute, kCompute, warp, instruction);
}

template <auto kCompute> void each(Warp& warp, const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  if (!modes.isPlain() || modes.type().bits == 16) return rare<kCompute>(warp, instruction);
  const Sources from(warp, instruction);
  if (modes.type().bits == 32)
    return setLanes(warp, instruction, [&](int lane) {
      return bitsOf(kCompute(asFloat(from.a[lane]), asFloat(from.b[lane]), asFloat(from.c[lane])));
    });
  setLanes(warp, instruction, [&](int lane) {
    return std::bit_cast<Word>(kCompute(std::bit_cast<double>(from.a[lane]),
                                        std::bit_cast<double>(from.b[lane]),
                                        std::bit_cast<double>(from.c[lane])));
  });
}

template <bool kIsMaximum> void extreme(Warp& warp, const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  const Type type = modes.type();
  const Sources from(warp, instruction);
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) {
    Word bits = 0;
    for (int element = 0; element < type.count; ++element) {
      double a = readElement(from.a[lane], element, type, modes),
             b = readElement(from.b[lane], element, type, modes);
      const double sign = std::signbit(a) != std::signbit(b) ? -1 : 1;
      if (modes.xorsSigns) a = std::abs(a), b = std::abs(b);
      const bool isLess = a < b || (a == b && std::signbit(a));
      double value = isLess != kIsMaximum ? a : b;
      if (std::isunordered(a, b)) value = std::isnan(a) == modes.keepsNan ? a : b;
      bits |= finishElement(modes.xorsSigns ? sign * value : value, modes) << element * type.bits;
    }
    result[lane] = bits;
  });
}

/// An H100 rounds the fp16 one toward zero.
double halfTanh(double x, double, double) {
  if (std::abs(x) < 0x1p-8) return x;
  if (std::abs(x) >= 8) return std::copysign(1.0, x);
  constexpr Type kHalf{Type::Kind::Float, 16};
  return toReal(fromReal(std::tanh(x), kHalf, Rounding::Zero), kHalf);
}

void hyperbolicTangent(Warp& warp, const Instruction& instruction) {
  constexpr auto kExact = [](auto a, auto, auto) { return std::tanh(a); };
  const bool isHalf = instruction.modes.type().kind == Type::Kind::Float;
  inAnyMode(kExact, isHalf ? halfTanh : static_cast<Arithmetic<double>>(kExact), warp, instruction);
}

constexpr auto kFused = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
constexpr auto kQuotient = [](auto a, auto b, auto) { return a / b; };
constexpr auto kRoot = [](auto a, auto, auto) { return std::sqrt(a); };

constexpr Operation kOperations[] = {
    {"add", each<[](auto a, auto b, auto) { return a + b; }>},
    {"sub", each<[](auto a, auto b, auto) { return a - b; }>},
    {"mul", each<[](auto a, auto b, auto) { return a * b; }>},
    {"fma", each<kFused>},
    {"mad", each<kFused>},
    {"neg", each<[](auto a, auto, auto) { return -a; }>, 0},
    {"abs", each<[](auto a, auto, auto) { return std::abs(a); }>, 0},
    {"copysign", rare<[](auto a, auto b, auto) { return std::copysign(b, a); }>},
    {"min", extreme<false>},
    {"max", extreme<true>},
    {"div.approx", each<kQuotient>, 8},
    {"div", each<kQuotient>, 16},
    {"sqrt.approx", each<kRoot>, 8},
    {"sqrt", each<kRoot>, 16},
    {"rcp", each<[](auto a, auto, auto) { return 1 / a; }>, 8},
    {"rsqrt", rare<[](auto a, auto, auto) { return 1 / std::sqrt(a); }>, 8},
    {"ex2", rare<[](auto a, auto, auto) { return std::exp2(a); }>, 8},
    {"lg2", rare<[](auto a, auto, auto) { return std::log2(a); }>, 8},
    {"sin", rare<[](auto a, auto, auto) { return std::sin(a); }>, 8},
    {"cos", rare<[](auto a, auto, auto) { return std::cos(a); }>, 8},
    {"tanh", hyperbolicTangent, 8},
};

} // namespace

Word finishElement(double value, const Modes& modes) {
  const Type type = modes.type();
  if (modes.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
  if (modes.rectifies && value <= 0) value = 0;
  Word bits = fromReal(value, type, modes.rounding);
  if (modes.staysFinite && std::isinf(toReal(bits, type)))
    bits -= type.kind == Type::Kind::TensorFloat ? 1 << 13 : 1;
  return modes.flushes ? flushed(bits, type) : bits;
}

Operations floatOperations() { return kOperations; }

} // namespace simulator
