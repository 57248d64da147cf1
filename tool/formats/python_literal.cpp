#include "formats/python_literal.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

constexpr int kMaxDepth = 32;

[[noreturn]] void malformed() { fail("the NPY header is malformed"); }

char takeCharacter(llvm::StringRef& source) {
  if (source.empty()) malformed();
  const char first = source.front();
  source = source.drop_front();
  return first;
}

std::string takeString(llvm::StringRef& source) {
  const char quote = takeCharacter(source);
  std::string content;
  for (char next = takeCharacter(source); next != quote; next = takeCharacter(source))
    content += next == '\\' ? takeCharacter(source) : next;
  return content;
}

PythonLiteral take(llvm::StringRef& source, int depth) {
  source = source.ltrim();
  if (source.empty() || depth > kMaxDepth) malformed();
  PythonLiteral literal;
  if (source.front() == '\'' || source.front() == '"') {
    literal.atom = takeString(source);
  } else if (const std::size_t bracket = llvm::StringRef("([{").find(source.front());
             bracket != llvm::StringRef::npos) {
    literal.isCollection = true;
    const llvm::StringRef closing = llvm::StringRef(")]}").substr(bracket, 1);
    for (source = source.drop_front().ltrim(); !source.consume_front(closing); source = source.ltrim(",: \n"))
      literal.items.push_back(take(source, depth + 1));
  } else {
    literal.atom = source.take_while(llvm::isAlnum);
    if (literal.atom.empty()) malformed();
    source = source.drop_front(literal.atom.size());
  }
  return literal;
}

} // namespace

PythonLiteral takePythonLiteral(std::string_view& source) {
  llvm::StringRef rest = source;
  PythonLiteral literal = take(rest, 0);
  source = rest;
  return literal;
}

std::string pythonString(std::string_view content) {
  std::string spelling = "'";
  for (const char character : content) {
    if (character == '\'' || character == '\\') spelling += '\\';
    spelling += character == '\n' ? ' ' : character;
  }
  return spelling + "'";
}

} // namespace approxcc
