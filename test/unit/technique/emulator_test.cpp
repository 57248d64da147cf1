#include "technique/examples.h"
#include "technique/network/arithmetic.h"

#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>

namespace approxcc {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

llvm::APFloat converted(llvm::APFloat number, const llvm::fltSemantics& format) {
  bool inexact = false;
  number.convert(format, llvm::APFloat::rmNearestTiesToEven, &inexact);
  return number;
}

double roundedByLlvm(double x, const llvm::fltSemantics& format) {
  return converted(converted(llvm::APFloat(x), format), llvm::APFloat::IEEEdouble()).convertToDouble();
}

std::optional<double> evaluate(const Candidate& candidate, double x, ScalarType inputType = ScalarType::Float,
                               ScalarType outputType = ScalarType::Float) {
  const auto outputs = candidate.emulator(regionFor(candidate, inputType, outputType))(std::array{x});
  return outputs ? std::optional(outputs->front()) : std::nullopt;
}

double unroundedNetwork(const Candidate& candidate, double x) {
  std::vector<double> values = {x};
  std::vector<double> sums;
  for (const Layer& layer : candidate.layers) {
    sums.assign(layer.biases.begin(), layer.biases.end());
    for (std::size_t n = 0; n < sums.size(); ++n)
      for (std::size_t k = 0; k < values.size(); ++k) sums[n] += layer.weights[n][k] * values[k];
    values.clear();
    for (const double z : sums) {
      const double c = std::clamp(z, -1.0, 1.0);
      const std::array byActivation = {std::max(z, 0.0), std::tanh(z), (3 * c - c * c * c) / 2};
      values.push_back(byActivation[static_cast<std::size_t>(candidate.activation)]);
    }
  }
  return sums.front();
}

TEST(Arithmetic, RoundsAndEncodesEveryHalfAsLlvmDoes) {
  const llvm::fltSemantics& format = llvm::APFloat::IEEEhalf();
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const double half = llvm::APFloat(format, llvm::APInt(16, bits)).convertToDouble();
    ASSERT_EQ(halfBits(half), bits);
    ASSERT_EQ(halfBits(-half), bits | 0x8000);
    const double tie = half + std::ldexp(1, std::max(bits >> 10, 1) - 26);
    for (const double x : {tie, -tie, std::nextafter(tie, 0), std::nextafter(tie, kInfinity)})
      ASSERT_EQ(roundToHalf(x), roundedByLlvm(x, format)) << x;
  }
}

TEST(Arithmetic, RoundsToBFloat16AsLlvmDoes) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const double x =
        std::ldexp(static_cast<int>(random() % 4096) - 2048, static_cast<int>(random() % 280) - 150);
    ASSERT_EQ(roundToType(x, ScalarType::BFloat16), roundedByLlvm(x, llvm::APFloat::BFloat())) << x;
  }
}

TEST(Arithmetic, HalfTanhIsWhatTheH100Returns) {
  for (const auto& [x, measured] :
       {std::pair{0x1p-9, 0x1p-9}, {0x1p-7, 0x1.ffcp-8}, {1.0, 0x1.85cp-1}, {-5.0, -0x1.ffcp-1}, {8.0, 1.0}})
    EXPECT_EQ(activate(Activation::Tanh, Precision::Half, x), measured) << x;
}

TEST(Evaluator, FollowsTheUnroundedNetworkToItsPrecision) {
  std::mt19937 random(2);
  for (std::size_t trial = 0; trial < 45; ++trial) {
    Candidate candidate = randomCandidate(random, trial % 5, 16 << (random() % 3));
    candidate.activation = static_cast<Activation>(trial % 3);
    candidate.precision = static_cast<Precision>(trial / 15);
    const float x = std::uniform_real_distribution<float>(-1, 1)(random);
    const double tolerance = candidate.precision == Precision::Split ? 5e-6 : 5e-3;
    EXPECT_NEAR(evaluate(candidate, x).value_or(kInfinity), unroundedNetwork(candidate, x), tolerance)
        << trial;
  }
}

TEST(Evaluator, RoundsHalfSumsAfterEachFourFeatures) {
  Candidate candidate = lineCandidate();
  candidate.features.resize(5);
  candidate.layers = {{std::vector(16, std::vector<float>{2048, 1, 0, 0, 1}), std::vector<float>(16)},
                      {{std::vector<float>(16)}, {0}}};
  candidate.layers[1].weights[0][0] = 1;
  EXPECT_EQ(evaluate(candidate, 1), 2048);
  candidate.precision = Precision::Mixed;
  EXPECT_EQ(evaluate(candidate, 1), 2050);
}

TEST(Evaluator, GuardsTheDomainInTheInputsType) {
  Candidate candidate = lineCandidate();
  candidate.domain[0].low = 0;
  candidate.domain[0].high = 0.1;
  EXPECT_TRUE(evaluate(candidate, 0.1F));
  EXPECT_FALSE(evaluate(candidate, 0.1F, ScalarType::Double));
  for (const double x : {std::nan(""), kInfinity, -1e-45, 0.1001, 1e300})
    EXPECT_FALSE(evaluate(candidate, x)) << x;

  candidate.domain[0] = {"x0", 0, 2, {0, 2}};
  EXPECT_EQ(evaluate(candidate, 2, ScalarType::Integer), 5);
  EXPECT_FALSE(evaluate(candidate, 1, ScalarType::Integer));
}

TEST(Evaluator, ClampsRoundsAndRefusesOutputs) {
  Candidate candidate = lineCandidate();
  EXPECT_EQ(evaluate(candidate, 0.75, ScalarType::Float, ScalarType::Integer), 2);
  candidate.outputs[0].low = 0;
  EXPECT_EQ(evaluate(candidate, -1), 0);
  candidate.outputs[0].scale = 1e5;
  EXPECT_EQ(evaluate(candidate, 1), 3e5);
  EXPECT_FALSE(evaluate(candidate, 1, ScalarType::Float, ScalarType::Half));
}

TEST(Evaluator, DoubtsCallsOverTheThreshold) {
  Candidate candidate = lineCandidate();
  candidate.layers = {{{{2}, {1}}, {1, 0}}};
  candidate.doubt = Doubt{1, 0.5F};
  EXPECT_EQ(evaluate(candidate, 0.5), 2);
  EXPECT_FALSE(evaluate(candidate, 0.51));
}

} // namespace
} // namespace approxcc
