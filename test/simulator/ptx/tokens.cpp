#include "ptx/tokens.h"

#include "support/failure.h"

#include <algorithm>

namespace simulator {
namespace {

bool isWordPart(char c) {
  return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
}

std::size_t lengthOfToken(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == '"') return text.find('"', 1) + 1;
  const bool isDirective = text[0] == '.';
  if (!isDirective && text[0] != '%' && !isWordPart(text[0])) return 1;
  std::size_t length = 1;
  while (length < text.size()) {
    if (isWordPart(text[length]) || (text[length] == '.' && !isDirective))
      length += 1;
    else if (text.substr(length).starts_with("::"))
      length += 2;
    else
      break;
  }
  return length;
}

std::string_view after(std::string_view text, std::string_view end) {
  const std::size_t place = text.find(end);
  return text.substr(place == std::string_view::npos ? text.size() : place + end.size());
}

} // namespace

void Tokens::skipBlanks() {
  while (!rest.empty()) {
    if (rest[0] <= ' ')
      rest.remove_prefix(1);
    else if (rest.starts_with("//"))
      rest = after(rest, "\n");
    else if (rest.starts_with("/*"))
      rest = after(rest, "*/");
    else
      break;
  }
}

std::string_view Tokens::take() {
  const std::string_view taken = current;
  skipBlanks();
  current = rest.substr(0, lengthOfToken(rest));
  rest.remove_prefix(current.size());
  return taken;
}

bool Tokens::accept(std::string_view token) {
  if (current != token) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) unsupported("PTX at", std::string(current) + std::string(rest.substr(0, 60)));
}

void Tokens::skipLine() {
  rest = after(rest, "\n");
  take();
}

void Tokens::skipPast(std::string_view token) {
  while (!current.empty() && current != token) take();
  expect(token);
}

std::string_view Tokens::takeBraces() {
  const char* const begin = current.data();
  expect("{");
  for (int depth = 1; !current.empty(); take()) {
    depth += (current == "{") - (current == "}");
    if (depth == 0) break;
  }
  const char* const end = current.end();
  expect("}");
  return {begin, end};
}

} // namespace simulator
