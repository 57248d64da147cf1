#include "analysis/kernel/polynomial.h"

#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace approxcc {

Polynomial::Polynomial(double constant) { add({}, constant); }

Polynomial Polynomial::symbol(const std::string& name) {
  Polynomial result;
  result.add({name}, 1);
  return result;
}

void Polynomial::add(const Factors& factors, double coefficient) {
  double& sum = terms[factors];
  sum += coefficient;
  if (sum == 0) terms.erase(factors);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [factors, coefficient] : other.terms) sum.add(factors, coefficient);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [left, leftCoefficient] : terms)
    for (const auto& [right, rightCoefficient] : other.terms) {
      Factors factors;
      std::ranges::merge(left, right, std::back_inserter(factors));
      product.add(factors, leftCoefficient * rightCoefficient);
    }
  return product;
}

std::optional<double> Polynomial::constant() const {
  if (terms.empty()) return 0;
  return terms.rbegin()->first.empty() ? std::optional(terms.begin()->second) : std::nullopt;
}

bool Polynomial::isUniform() const {
  return llvm::all_of(llvm::make_first_range(terms), [](const Factors& factors) {
    return llvm::none_of(factors, [](const std::string& name) { return name.starts_with('%'); });
  });
}

bool Polynomial::isSmall() const {
  constexpr std::size_t kMostTerms = 32;
  constexpr std::size_t kMostCharacters = 400;
  // A double still holds every integer there.
  constexpr double kLargestCoefficient = 1e15;
  return terms.size() <= kMostTerms && llvm::all_of(terms, [&](const auto& term) {
           return llvm::join(term.first, "").size() <= kMostCharacters &&
                  std::abs(term.second) < kLargestCoefficient;
         });
}

Polynomial Polynomial::factorOf(const std::string& name) const {
  Polynomial result;
  for (const auto& [factors, coefficient] : terms) {
    Factors others = factors;
    const auto found = std::ranges::find(others, name);
    if (found == others.end()) continue;
    others.erase(found);
    result.add(others, coefficient);
  }
  return result;
}

Polynomial Polynomial::without(const std::string& name) const {
  return *this - factorOf(name) * symbol(name);
}

std::string Polynomial::code() const {
  std::vector<std::string> products;
  products.reserve(terms.size());
  for (const auto& [factors, coefficient] : terms)
    products.push_back(factors.empty() ? text("{0:F1}", coefficient)
                                       : text("{0:F1} * {1}", coefficient, llvm::join(factors, " * ")));
  return products.empty() ? "0" : llvm::join(products, " + ");
}

} // namespace approxcc
