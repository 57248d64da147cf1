#include "analysis/frontend/token_stream.h"

#include "analysis/frontend/syntax.h"

namespace approxcc {

void TokenStream::add(const Token& token) {
  if (!token.isAnnotation() && token.isNot(tok::eof) &&
      !isInLibrary(preprocessor.getSourceManager(), token.getLocation()))
    addMissing(token);
  ++given;
}

void TokenStream::addMissing(const Token& token) {
  tokens.push_back(token);
  counts.push_back(given);
}

std::string TokenStream::spellingOf(std::size_t position) const {
  const Token& token = tokens[position];
  // These may have been missing, and then stand in no file.
  return token.isOneOf(tok::kw_template, tok::kw_typename) ? tok::getKeywordSpelling(token.getKind())
                                                           : preprocessor.getSpelling(token);
}

std::size_t TokenStream::positionOf(SourceLocation location) const {
  const SourceManager& sources = preprocessor.getSourceManager();
  const auto isBefore = [&](const Token& token) {
    return sources.isBeforeInTranslationUnit(token.getLocation(), location);
  };
  return llvm::partition_point(tokens, isBefore) - tokens.begin();
}

TokenRange TokenStream::rangeOf(SourceRange range) const {
  if (range.isInvalid()) return {};
  return {positionOf(range.getBegin()), std::min(size(), positionOf(range.getEnd()) + 1)};
}

std::size_t TokenStream::startAround(std::size_t position) const {
  while (position > 0 && !tokens[position - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace)) --position;
  return position;
}

std::size_t TokenStream::endOfAttribute(std::size_t position) const {
  int depth = 0;
  do {
    ++position;
    if (is(position, tok::l_paren)) ++depth;
    if (is(position, tok::r_paren)) --depth;
  } while (depth > 0 && position < size());
  return position + 1;
}

std::vector<std::string> TokenStream::words(TokenRange range, Dialect dialect) const {
  constexpr std::size_t kAttributeName = 3;
  std::vector<std::string> result;
  for (std::size_t i = range.begin; i < range.end;) {
    const bool isAttribute = tokens[i].is(tok::kw___attribute) && i + kAttributeName < size();
    const std::string name = isAttribute ? preprocessor.getSpelling(tokens[i + kAttributeName]) : "";
    if (isAttribute && !llvm::StringRef(name).contains("aligned") &&
        !llvm::StringRef(name).contains("packed")) {
      if (dialect == Dialect::Device && name == "shared") result.emplace_back("__shared__");
      i = endOfAttribute(i);
      continue;
    }
    if (tokens[i].isNot(tok::kw___noinline__)) result.push_back(spellingOf(i));
    ++i;
  }
  return result;
}

std::string TokenStream::spell(TokenRange range, Dialect dialect) const {
  std::string result;
  for (const std::string& word : words(range, dialect))
    result += word + (word == ";" || word == "{" || word == "}" ? "\n" : " ");
  return result;
}

} // namespace approxcc
