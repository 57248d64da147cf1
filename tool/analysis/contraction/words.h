#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Code as a list of tokens. A stated contraction has no syntax tree, so all that it shares with an inferred one
// works on these.
namespace approxcc::contraction {

/// `threadIdx.x` and its kin are one word each.
struct Words : std::vector<std::string> {
  using std::vector<std::string>::vector;

  [[nodiscard]] Words part(std::size_t first, std::size_t last) const {
    return {begin() + first, begin() + last};
  }
  [[nodiscard]] bool holds(const Words& other) const;
  Words& operator+=(const Words& more);
};
using Names = std::set<std::string>;

Words operator+(Words first, const Words& second);
/// Splits at spaces.
Words code(std::string_view spaced);
Words parenthesised(const Words& words);
Words joined(const std::vector<Words>& parts, const std::string& separator);

/// With a line for each statement.
std::string spell(const Words& words);

/// The type of a cast as one word, which is spelt as it was written and means what `canonical` says.
std::string typeWord(const Words& written, const std::string& canonical);
/// `unsigned` and `long` for `size_t`. Any other word means itself.
Words meaningOf(const std::string& word);
/// A keyword that types are made of, or what `typeWord` gives.
bool isTypeWord(const std::string& word);

bool isName(const std::string& word);
/// Whether the word is a name that no `.`, `->` or `::` comes before.
bool isFreeName(const Words& words, std::size_t index);
Names namesIn(const Words& words);
bool intersect(const Names& first, const Names& second);
Words substituted(const Words& words,
                  llvm::function_ref<std::optional<Words>(const std::string&)> replacement);

/// Of the bracket that closes the one at `opener`, or the size.
std::size_t closerOf(const Words& words, std::size_t opener);
Words withoutParentheses(Words words);

/// From the loosest.
enum class Binding : std::uint8_t {
  Comma,
  Assignment,
  Choice,
  Or,
  And,
  Bits,
  Comparison,
  Shift,
  Sum,
  Product,
  Tight
};

/// An expression, split at its loosest binary operators.
struct Parts {
  Binding binding = Binding::Tight;
  std::vector<Words> operands;
  Words operators;
};
Parts partsOf(const Words& expression);

/// Without outer parentheses and casts to any of `types`.
Words withoutCasts(Words expression, const Names& types);

/// Errs towards yes.
bool readsMemory(const Words& words);

} // namespace approxcc::contraction
