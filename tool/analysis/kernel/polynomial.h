#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// An integer as a sum of products. A symbol is host code for a value that is the same in the whole launch, or it
/// starts with `%` and varies within it.
class Polynomial {
public:
  Polynomial(double constant = 0);
  static Polynomial symbol(const std::string& name);

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial& other) const;
  bool operator==(const Polynomial&) const = default;

  [[nodiscard]] std::optional<double> constant() const;
  [[nodiscard]] bool isUniform() const;
  /// Small enough to multiply further.
  [[nodiscard]] bool isSmall() const;

  /// The terms that hold the symbol, each with one such factor less.
  [[nodiscard]] Polynomial factorOf(const std::string& name) const;
  /// The terms that do not hold it.
  [[nodiscard]] Polynomial without(const std::string& name) const;

  /// A uniform one as a C++ expression of type double.
  [[nodiscard]] std::string code() const;

private:
  /// Sorted.
  using Factors = std::vector<std::string>;

  void add(const Factors& factors, double coefficient);

  std::map<Factors, double> terms;
};

} // namespace approxcc
