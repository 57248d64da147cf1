#include "analysis/contraction/words.h"

#include "analysis/effects/toolkit_functions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

namespace approxcc::contraction {
namespace {

/// In the order of Binding.
constexpr auto kOperators =
    std::to_array<std::string_view>({",", "= += -= *= /= %= &= |= ^= <<= >>=", "? :", "||", "&&", "| ^ &",
                                     "== != < > <= >=", "<< >>", "+ -", "* / %"});

bool isOneOf(const std::string& word, std::string_view spaced) {
  return llvm::is_contained(llvm::split(spaced, ' '), word);
}

bool isOpener(const std::string& word) { return isOneOf(word, "( [ {"); }

bool isCast(const std::string& word) { return isOneOf(word, "static_cast reinterpret_cast const_cast"); }

/// Parts a type's spelling from its meaning.
constexpr char kMeaningMark = '\1';

std::string spellingOf(const std::string& word) { return word.substr(0, word.find(kMeaningMark)); }

bool isType(const Words& words) {
  return !words.empty() && (words.back() == "*" || llvm::all_of(words, isTypeWord));
}

Binding bindingOf(const std::string& word) {
  const auto* found =
      llvm::find_if(kOperators, [&](std::string_view spaced) { return isOneOf(word, spaced); });
  return static_cast<Binding>(found - kOperators.begin());
}

/// Of the `(` after `static_cast<...>`.
std::size_t castOperandOf(const Words& words, std::size_t keyword) {
  return std::find(words.begin() + keyword, words.end(), "(") - words.begin();
}

std::vector<std::size_t> binaryOperatorsIn(const Words& words) {
  std::vector<std::size_t> positions;
  bool isAfterOperand = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (isCast(words[i])) {
      i = closerOf(words, castOperandOf(words, i));
      isAfterOperand = true;
    } else if (isOpener(words[i])) {
      const std::size_t closer = closerOf(words, i);
      isAfterOperand = isAfterOperand || words[i] != "(" || !isType(words.part(i + 1, closer));
      i = closer;
    } else if (bindingOf(words[i]) != Binding::Tight) {
      if (isAfterOperand) positions.push_back(i);
      isAfterOperand = false;
    } else {
      isAfterOperand = !isOneOf(words[i], "! ~");
    }
  }
  return positions;
}

/// Whether an operator at `index` has no left operand.
bool isPrefix(const Words& words, std::size_t index) {
  if (index == 0) return true;
  const std::string& before = words[index - 1];
  return isOpener(before) || bindingOf(before) != Binding::Tight || isOneOf(before, "! ~ ; } return") ||
         (index > 1 && before == ")" && (isTypeWord(words[index - 2]) || words[index - 2] == "*"));
}

bool needsSpace(const Words& words, std::size_t index, bool isInCast) {
  const std::string before = spellingOf(words[index - 1]), word = spellingOf(words[index]);
  if (isOneOf(before, "( [ . -> :: !") || isOneOf(word, ") ] [ , ; . ->")) return false;
  if (isInCast) return !isOneOf(before, "< >") && !isOneOf(word, "< > *");
  if (isOneOf(before, "& * - ++ --") && isPrefix(words, index - 1))
    return !isName(word) && !isTypeWord(words[index]) && word != "(" && !llvm::isDigit(word.front());
  if (word == "(")
    return isOneOf(before, "if for while switch return") || bindingOf(before) != Binding::Tight;
  return word != "::" || !isName(before);
}

} // namespace

bool Words::holds(const Words& other) const { return !std::ranges::search(*this, other).empty(); }

Words& Words::operator+=(const Words& more) {
  insert(end(), more.begin(), more.end());
  return *this;
}

Words operator+(Words first, const Words& second) {
  first += second;
  return first;
}

Words code(std::string_view spaced) {
  Words words;
  for (const llvm::StringRef word : llvm::split(spaced, ' '))
    if (!word.empty()) words.push_back(word.str());
  return words;
}

Words parenthesised(const Words& words) {
  const Words bare = withoutParentheses(words);
  return bare.size() == 1 ? bare : code("(") + bare + code(")");
}

Words joined(const std::vector<Words>& parts, const std::string& separator) {
  Words words;
  for (const Words& part : parts) words += words.empty() ? part : Words{separator} + part;
  return words;
}

std::string spell(const Words& words) {
  std::string result;
  std::size_t blocks = 0;
  int brackets = 0;
  bool startsLine = true, isInCast = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    brackets += isOneOf(word, "( [") ? 1 : isOneOf(word, ") ]") ? -1 : 0;
    if (word == "}" && brackets == 0 && blocks > 0) --blocks;
    if (startsLine)
      result += (i == 0 ? "" : "\n") + std::string(2 * blocks, ' ');
    else if (needsSpace(words, i, isInCast))
      result += ' ';
    result += spellingOf(word);
    isInCast = isCast(word) || (isInCast && word != "(");
    if (word == "{" && brackets == 0) ++blocks;
    startsLine = brackets == 0 && isOneOf(word, "; { }") &&
                 (i + 1 == words.size() || !isOneOf(words[i + 1], "else ;"));
  }
  return result;
}

std::string typeWord(const Words& written, const std::string& canonical) {
  return spell(written) + kMeaningMark + canonical;
}

Words meaningOf(const std::string& word) {
  const std::size_t mark = word.find(kMeaningMark);
  return mark == std::string::npos ? Words{word} : code(std::string_view(word).substr(mark + 1));
}

bool isTypeWord(const std::string& word) {
  return isOneOf(word, "const volatile unsigned signed bool char short int long float double") ||
         word.find(kMeaningMark) != std::string::npos;
}

bool isName(const std::string& word) {
  const auto isLetter = [](char c) { return llvm::isAlpha(c) || c == '_' || !llvm::isASCII(c); };
  return !word.empty() && isLetter(word.front()) &&
         llvm::all_of(word, [&](char c) { return isLetter(c) || llvm::isDigit(c) || c == '.'; });
}

bool isFreeName(const Words& words, std::size_t index) {
  return isName(words[index]) && (index == 0 || !isOneOf(words[index - 1], ". -> ::"));
}

Names namesIn(const Words& words) {
  Names names;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (isFreeName(words, i)) names.insert(words[i]);
    if (words[i].find(kMeaningMark) == std::string::npos) continue;
    const std::string spelling = spellingOf(words[i]);
    const std::string first = llvm::StringRef(spelling).take_front(spelling.find_first_of(" :<(")).str();
    if (isName(first)) names.insert(first);
  }
  return names;
}

bool intersect(const Names& first, const Names& second) {
  return llvm::any_of(first, [&](const std::string& name) { return second.contains(name); });
}

Words substituted(const Words& words,
                  llvm::function_ref<std::optional<Words>(const std::string&)> replacement) {
  Words result;
  for (std::size_t i = 0; i < words.size(); ++i)
    result += (isFreeName(words, i) ? replacement(words[i]) : std::nullopt).value_or(Words{words[i]});
  return result;
}

std::size_t closerOf(const Words& words, std::size_t opener) {
  int depth = 0;
  for (std::size_t i = opener; i < words.size(); ++i) {
    depth += isOpener(words[i]) ? 1 : isOneOf(words[i], ") ] }") ? -1 : 0;
    if (depth == 0) return i;
  }
  return words.size();
}

Words withoutParentheses(Words words) {
  while (!words.empty() && words.front() == "(" && closerOf(words, 0) + 1 == words.size())
    words = words.part(1, words.size() - 1);
  return words;
}

Parts partsOf(const Words& expression) {
  const Words words = withoutParentheses(expression);
  const std::vector<std::size_t> positions = binaryOperatorsIn(words);
  Parts parts;
  for (const std::size_t position : positions)
    parts.binding = std::min(parts.binding, bindingOf(words[position]));
  std::size_t start = 0;
  for (const std::size_t position : positions) {
    if (bindingOf(words[position]) != parts.binding) continue;
    parts.operands.push_back(words.part(start, position));
    parts.operators.push_back(words[position]);
    start = position + 1;
  }
  parts.operands.push_back(words.part(start, words.size()));
  return parts;
}

Words withoutCasts(Words expression, const Names& types) {
  expression = withoutParentheses(expression);
  const std::size_t size = expression.size();
  if (size < 4 || partsOf(expression).binding != Binding::Tight) return expression;
  // The type lies in `(type) x`, `static_cast<type>(x)` or `type(x)`.
  const bool isPlain = expression.front() == "(", isStatic = expression.front() == "static_cast";
  const std::size_t operand = isPlain ? closerOf(expression, 0) + 1 : castOperandOf(expression, 0);
  if (operand == 0 || operand >= size || (isStatic && operand < 4) ||
      (!isPlain && closerOf(expression, operand) + 1 != size))
    return expression;
  const Words type = expression.part(isPlain    ? 1
                                     : isStatic ? 2
                                                : 0,
                                     isPlain || isStatic ? operand - 1 : operand);
  const auto isListed = [&](const std::string& word) {
    return llvm::all_of(meaningOf(word),
                        [&](const std::string& part) { return types.contains(part) || part == "const"; });
  };
  return llvm::all_of(type, isListed) ? withoutCasts(expression.part(operand, size), types) : expression;
}

bool readsMemory(const Words& words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (isOneOf(words[i], "[ ->") || (words[i] == "*" && isPrefix(words, i))) return true;
    const bool isCall = i + 1 < words.size() && words[i + 1] == "(" && isName(words[i]) &&
                        !isTypeWord(words[i]) && !isOneOf(words[i], "if for while sizeof");
    if (isCall && (words[i].starts_with("__ld") || !toolkitFunction(words[i]))) return true;
  }
  return false;
}

} // namespace approxcc::contraction
