// Tables and copies as the store holds them: they compute what their text says, and no damage to it does harm.
#include "errors.h"
#include "technique/math/copy.h"
#include "technique/table/grid.h"

#include <gtest/gtest.h>

#include <random>

namespace approxcc {
namespace {

constexpr const char* kCommon =
    R"("domain": [{"input": "x", "low": 1, "high": 4}], "exact_share": 0, "cost": 1,
  "held_out_samples": 1, "errors": [{"output": "y", "metrics": {}, "worst": []}], )";

/// A cell for each octave, and one for x = 4 that runs exactly.
constexpr const char* kTable = R"("degree": 2, "precision": "fp64",
  "axes": [{"input": 0, "transform": "log", "cells": 3, "scale": 1}],
  "outputs": [{"transform": "linear", "parameter": 0, "limits": {"high": 20}}], "cells": [[1, 2, 4], [10, 32, 0], []])";

/// Halves x until it is under 0.5, and gives the element of {7, 8} at one less than the count.
constexpr const char* kCopy = R"json("most_turns": 3, "limits": [{}], "routine": ["(block",
  "(table:f64 t (literal:f64 7) (literal:f64 8)) (declare:f64 x (input:f64 0)) (declare:i32 n (literal:i32 -2))",
  "(loop 0 (block) (operator:bool >= (variable:f64 x) (literal:f64 0.5)) (block) (block",
  "  (assign (variable:f64 x) (operator:f64:quick / (variable:f64 x) (literal:f64 2)))",
  "  (assign (variable:i32 n) (operator:i32 + (variable:i32 n) (literal:i32 1)))))",
  "(output:f64 0 (element:f64 t (variable:i32 n))))"])json";

Region region() {
  Region made;
  made.inputs = {Input{{"x", ScalarType::Double}}};
  made.outputs = {Output{{"y", ScalarType::Double}}};
  return made;
}

SharedModel read(const std::string& members, bool isTable) {
  const json::Value value = unwrap(json::parse("{" + (kCommon + members) + "}"), "not JSON");
  if (isTable) return std::make_shared<table::Grid>(table::readGrid(value));
  return std::make_shared<math::Copy>(math::readCopy(value));
}

double at(const Model& model, double x) {
  return model.emulator(region())(std::vector{x}).value_or(std::vector{-1.0})[0];
}

TEST(StoredModels, ATableGivesItsCellsPolynomial) {
  const SharedModel model = read(kTable, /*isTable=*/true);
  EXPECT_EQ(at(*model, 1.75), 1 + (2 * 0.25) + (4 * 0.25 * 0.25));
  EXPECT_EQ(at(*model, 2.5), 10 - (32 * 0.25));
  EXPECT_EQ(at(*model, 3.9), 20);
  EXPECT_EQ(at(*model, 4), -1);
}

TEST(StoredModels, ACopyDeclinesACallThatTurnsTooOften) {
  const SharedModel model = read(kCopy, /*isTable=*/false);
  EXPECT_EQ(at(*model, 1.5), 7);
  EXPECT_EQ(at(*model, 3), 8);
  EXPECT_EQ(at(*model, 4), -1);
}

TEST(StoredModels, ACopyDeclinesAnIndexOutsideItsArray) {
  std::string members = kCopy;
  EXPECT_EQ(at(*read(members.replace(members.find("-2"), 2, "-1"), /*isTable=*/false), 3), -1);
}

TEST(StoredModels, ANameStaysAName) {
  std::string members = kCopy;
  members.replace(members.find("table:f64 t"), 11, "table:f64 t;exit");
  EXPECT_EQ(errorOf([&] { read(members, /*isTable=*/false); }),
            "the routine has a name that is no identifier");
}

TEST(StoredModels, DamageIsRefusedOrHarmless) {
  std::mt19937 random(1);
  int accepted = 0, refused = 0;
  for (int round = 0; round < 2000; ++round) {
    const bool isTable = round % 2 == 0;
    std::string members = isTable ? kTable : kCopy;
    const std::string piece = random() % 2 == 0 ? std::to_string(random() % 40)
                                                : members.substr(random() % members.size(), random() % 24);
    members.replace(random() % members.size(), random() % 3, piece);
    try {
      const SharedModel model = read(members, isTable);
      EXPECT_FALSE(model->code(region()).body.empty());
      for (const double x : {1.0, 2.9, 4.0}) EXPECT_FALSE(std::isnan(at(*model, x))) << members;
      ++accepted;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(std::min(accepted, refused), 50);
}

} // namespace
} // namespace approxcc
