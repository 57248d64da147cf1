#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace approxcc {

/// The fewest digits that read back as the same finite number, also when a float is read as a double first.
std::string shortestDigits(double number);
std::string shortestDigits(float number);

/// As `%g` prints it.
std::string withDigits(double number, int digits);

/// `1 launch`, `2 launches`.
std::string countOf(std::size_t count, llvm::StringRef noun);

/// `a, b, and 3 more`.
std::string listed(llvm::ArrayRef<std::string> items, std::size_t most, llvm::StringRef separator = ", ");

/// Each line of the code after the margin, and with its end.
std::string indented(llvm::StringRef code, llvm::StringRef margin);

inline bool isWordCharacter(char character) { return llvm::isAlnum(character) || character == '_'; }

} // namespace approxcc
