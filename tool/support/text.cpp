#include "support/text.h"

#include "support/error.h"

#include <llvm/Support/Format.h>

#include <array>
#include <charconv>

namespace approxcc {
namespace {

template <class Real> std::string digitsOf(Real number) {
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number + Real{0}).ptr};
}

} // namespace

std::string shortestDigits(double number) { return digitsOf(number); }

std::string shortestDigits(float number) {
  std::string digits = digitsOf(number);
  double wide = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  return static_cast<float>(wide) == number ? digits : digitsOf(static_cast<double>(number));
}

std::string withDigits(double number, int digits) {
  return text("{0}", llvm::format("%.*g", digits, number));
}

std::string countOf(std::size_t count, llvm::StringRef noun) {
  return text("{0} {1}{2}", count, noun,
              count == 1                                    ? ""
              : noun.ends_with("ch") || noun.ends_with("s") ? "es"
                                                            : "s");
}

std::string listed(llvm::ArrayRef<std::string> items, std::size_t most, llvm::StringRef separator) {
  const std::string list = llvm::join(items.take_front(most), separator);
  return items.size() > most ? text("{0}{1}and {2} more", list, separator, items.size() - most) : list;
}

std::string indented(llvm::StringRef code, llvm::StringRef margin) {
  std::string result;
  for (const llvm::StringRef line : llvm::split(code.rtrim('\n'), '\n'))
    result += (margin + line + "\n").str();
  return result;
}

} // namespace approxcc
