#include "cost/routine/functions.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <numbers>

namespace approxcc::math {
namespace {

using std::numbers::pi;
using X = const Operands&;

template <int Ulps> double relative(X /*operands*/, double y) { return Ulps * kUlp * std::abs(y); }

/// The hardware's logarithm has an absolute error near 1.
double ofLogarithm(X /*operands*/, double y) { return 0x1p-21 + (3 * kUlp * std::abs(y)); }

/// An H200's cosine passes the documented bound by 2%, so these are wider. None is documented beyond 100π. There the error
/// is that of the product with 1/2π, from which the hardware starts, and so grows as the argument does.
double ofSine(X x, double /*y*/) {
  const double size = std::abs(x[0]);
  if (size > 0x1p16) return 2;
  return kUlp + (size <= 2 * pi ? std::exp2(-20.5) : 0x1p-14 * std::max(size / (100 * pi), 1.0));
}

/// It is the fast sine over the fast cosine, which beside a pole may be 0.
double ofTangent(X x, double y) {
  const double ofEach = ofSine(x, y), leastCosine = std::abs(std::cos(x[0])) - ofEach;
  return leastCosine > 0 ? (ofEach * (1 + std::abs(y)) / leastCosine) + relative<2>(x, y) : HUGE_VAL;
}

double ofPower(X x, double y) {
  if (y == 0) return 0;
  return std::abs(y) * ((2 * kUlp) + (std::numbers::ln2 * std::abs(x[1]) *
                                      (0x1p-22 + (3 * kUlp * std::abs(std::log2(x[0]))))));
}

/// Of what is made of the tail erfc(|z|). That has a fitted polynomial, and an exponent that grows as z^2.
double ofTail(double z, double y) {
  return (std::erfc(std::abs(z)) * (0x1.8p-19 + (4 * kUlp * std::min(z * z, 128.0)))) + (kUlp * std::abs(y)) +
         0x1p-125;
}

constexpr Function plain(std::string_view name, unsigned arity, double (*exact)(X), Role role, double cost) {
  return {name, arity, exact, 0, cost, 2 * cost, nullptr, 0, role};
}

constexpr auto kFunctions = std::to_array<Function>({
    // A sum and a product often fuse.
    {"+", 2, [](X x) { return x[0] + x[1]; }, 0, 0.75, 1.5},
    {"-", 2, [](X x) { return x[0] - x[1]; }, 0, 0.75, 1.5},
    {"*", 2, [](X x) { return x[0] * x[1]; }, 0, 0.75, 1.5},
    {"/", 2, [](X x) { return x[0] / x[1]; }, 0, 12, 28, relative<2>},
    {"fdivide", 2, [](X x) { return x[0] / x[1]; }, 0, 12, 28, relative<2>},
    {"fma", 3, [](X x) { return std::fma(x[0], x[1], x[2]); }},
    plain(
        "-", 1, [](X x) { return -x[0]; }, Role::Passes, 0),
    plain(
        "fabs", 1, [](X x) { return std::abs(x[0]); }, Role::Passes, 0),
    plain(
        "fmin", 2, [](X x) { return std::fmin(x[0], x[1]); }, Role::Passes, 2),
    plain(
        "fmax", 2, [](X x) { return std::fmax(x[0], x[1]); }, Role::Passes, 2),
    plain(
        "copysign", 2, [](X x) { return std::copysign(x[0], x[1]); }, Role::Passes, 1),
    plain(
        "floor", 1, [](X x) { return std::floor(x[0]); }, Role::Jumps, 4),
    plain(
        "ceil", 1, [](X x) { return std::ceil(x[0]); }, Role::Jumps, 4),
    plain(
        "trunc", 1, [](X x) { return std::trunc(x[0]); }, Role::Jumps, 4),
    plain(
        "rint", 1, [](X x) { return std::rint(x[0]); }, Role::Jumps, 4),
    plain(
        "nearbyint", 1, [](X x) { return std::rint(x[0]); }, Role::Jumps, 4),
    plain(
        "round", 1, [](X x) { return std::round(x[0]); }, Role::Jumps, 6),
    {"fmod", 2, [](X x) { return std::fmod(x[0], x[1]); }, 0, 45, 120},
    {"sqrt", 1, [](X x) { return std::sqrt(x[0]); }, 0, 12, 28, relative<2>, 4},
    {"rsqrt", 1, [](X x) { return 1 / std::sqrt(x[0]); }, 2, 7, 18, relative<2>, 4},
    {"cbrt", 1, [](X x) { return std::cbrt(x[0]); }, 1, 24, 60},
    {"rcbrt", 1, [](X x) { return 1 / std::cbrt(x[0]); }, 1, 24, 60},
    {"hypot", 2, [](X x) { return std::hypot(x[0], x[1]); }, 3, 26, 60},
    {"exp", 1, [](X x) { return std::exp(x[0]); }, 2, 11, 42,
     [](X x, double y) { return (2 + (1.173 * std::abs(x[0]))) * kUlp * y; }},
    {"exp2", 1, [](X x) { return std::exp2(x[0]); }, 2, 7, 38, relative<2>, 4},
    {"exp10", 1, [](X x) { return std::pow(10, x[0]); }, 2, 11, 44,
     [](X x, double y) { return (2 + (2.97 * std::abs(x[0]))) * kUlp * y; }},
    {"expm1", 1, [](X x) { return std::expm1(x[0]); }, 1, 26, 56},
    {"log", 1, [](X x) { return std::log(x[0]); }, 1, 24, 76, ofLogarithm},
    {"log2", 1, [](X x) { return std::log2(x[0]); }, 1, 24, 80, ofLogarithm, 4},
    {"log10", 1, [](X x) { return std::log10(x[0]); }, 2, 25, 80, ofLogarithm},
    {"log1p", 1, [](X x) { return std::log1p(x[0]); }, 1, 28, 90},
    {"pow", 2, [](X x) { return std::pow(x[0], x[1]); }, 4, 70, 240, ofPower, 9},
    // `pow` with a small whole exponent, as products.
    {"power", 2, [](X x) { return std::pow(x[0], x[1]); }, 4, 70, 240,
     [](X x, double y) { return x[1] / 2 * kUlp * std::abs(y); }, 2},
    {"sin", 1, [](X x) { return std::sin(x[0]); }, 2, 26, 64, ofSine},
    {"cos", 1, [](X x) { return std::cos(x[0]); }, 2, 26, 64, ofSine},
    {"tan", 1, [](X x) { return std::tan(x[0]); }, 4, 36, 110, ofTangent, 14},
    {"sinpi", 1, [](X x) { return std::sin(pi * std::remainder(x[0], 2)); }, 1, 22, 56},
    {"cospi", 1, [](X x) { return std::cos(pi * std::remainder(x[0], 2)); }, 1, 22, 56},
    {"asin", 1, [](X x) { return std::asin(x[0]); }, 2, 24, 80},
    {"acos", 1, [](X x) { return std::acos(x[0]); }, 2, 26, 80},
    {"atan", 1, [](X x) { return std::atan(x[0]); }, 2, 22, 76},
    {"atan2", 2, [](X x) { return std::atan2(x[0], x[1]); }, 3, 45, 120},
    {"sinh", 1, [](X x) { return std::sinh(x[0]); }, 3, 28, 96},
    {"cosh", 1, [](X x) { return std::cosh(x[0]); }, 2, 22, 60},
    {"tanh", 1, [](X x) { return std::tanh(x[0]); }, 2, 22, 76, relative<4096>, 4},
    {"asinh", 1, [](X x) { return std::asinh(x[0]); }, 3, 45, 140},
    {"acosh", 1, [](X x) { return std::acosh(x[0]); }, 4, 45, 140},
    {"atanh", 1, [](X x) { return std::atanh(x[0]); }, 3, 45, 120},
    {"erf", 1, [](X x) { return std::erf(x[0]); }, 2, 24, 96, [](X x, double y) { return ofTail(x[0], y); }, 18},
    {"erfc", 1, [](X x) { return std::erfc(x[0]); }, 4, 45, 130, [](X x, double y) { return ofTail(x[0], y); }, 19},
    {"normcdf", 1, [](X x) { return std::erfc(-x[0] / std::numbers::sqrt2) / 2; }, 5, 52, 150, [](X x, double y) { return ofTail(x[0] / std::numbers::sqrt2, 2 * y) / 2; }, 21},
    {"tgamma", 1, [](X x) { return std::tgamma(x[0]); }, 5, 70, 280},
    {"lgamma", 1,
     [](X x) { int sign = 0; return ::lgamma_r(x[0], &sign); }, 6, 70,
     240},
});

} // namespace

std::span<const Function> functions() { return kFunctions; }

const Function* functionOf(const Node& node) {
  if ((node.kind != Kind::Operator && node.kind != Kind::Call) || !isReal(node.type)) return nullptr;
  const std::string_view name = std::string_view(node.name).substr(isIntrinsic(node) ? 2 : 0);
  const auto* found = std::ranges::find_if(kFunctions, [&](const Function& each) {
    return each.name == name && each.arity == node.children.size();
  });
  return found == kFunctions.end() || (isIntrinsic(node) && !found->quickBound) ? nullptr : found;
}

bool isComparison(const Node& node) {
  return node.kind == Kind::Operator &&
         llvm::is_contained<std::string_view>({"<", "<=", ">", ">=", "==", "!="}, node.name);
}

} // namespace approxcc::math
