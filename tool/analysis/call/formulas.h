#pragma once

#include "analysis/call/scalar.h"

namespace approxcc {

// What C++ computes, as formulas. Each is empty where it would be long, or formulas lack the operation.

Formula formulaOf(const Scalar& value);
/// `type` is that of the operands.
Formula binaryFormula(std::string_view op, const Formula& left, const Formula& right, NumberType type);
Formula unaryFormula(std::string_view op, const Formula& operand, NumberType type);
Formula callFormula(llvm::StringRef function, const std::vector<Scalar>& arguments, NumberType result);
Formula convertedFormula(const Formula& value, NumberType from, NumberType to);
Formula choiceFormula(const Scalar& condition, const Scalar& whenTrue, const Scalar& whenFalse);

} // namespace approxcc
