#include "analysis/kernel/source_text.h"

#include <llvm/Support/Path.h>

namespace approxcc {
namespace {

Location whereExpanded(const Parsed& parsed, std::size_t position) {
  return parsed.locate(parsed.sources().getExpansionLoc(parsed.tokens.locationOf(position)));
}

/// Whether two tokens that were not apart may stay so. Next to a macro's edge they could become one.
bool mayTouch(const Token& left, const Token& right) {
  const auto standsAlone = [](const Token& token) {
    return token.isOneOf(tok::l_paren, tok::r_paren, tok::l_square, tok::r_square, tok::comma, tok::semi);
  };
  if (right.hasLeadingSpace() || right.isAtStartOfLine()) return false;
  return left.getEndLoc() == right.getLocation() || standsAlone(left) || standsAlone(right);
}

/// Clang's parser takes these pragmas out of the tokens.
void addLoopHint(const Parsed& parsed, const Stmt* code, TokenEdits& edits) {
  const auto* attributed = dyn_cast<AttributedStmt>(code);
  const auto* hint = attributed ? getSpecificAttr<LoopHintAttr>(attributed->getAttrs()) : nullptr;
  if (!hint || (hint->getOption() != LoopHintAttr::Unroll && hint->getOption() != LoopHintAttr::UnrollCount))
    return;
  std::string pragma = hint->getState() == LoopHintAttr::Disable ? "\n#pragma unroll 1" : "\n#pragma unroll";
  if (hint->getValue() && hint->getState() != LoopHintAttr::Disable) {
    llvm::raw_string_ostream stream(pragma);
    hint->getValue()->printPretty(stream << ' ', nullptr, parsed.context->getPrintingPolicy());
  }
  const SourceLocation loop = attributed->getSubStmt()->getBeginLoc();
  edits.before[parsed.tokens.positionOf(loop)] =
      pragma + "\n" + std::string(parsed.locate(loop).column - 1, ' ');
}

} // namespace

void requireParsed(const Parsed& parsed, SourceRange code) {
  if (const ParseError* error = parsed.errorIn(code))
    obstruct(parsed, error->location, "Clang cannot parse this: {0}", error->message);
}

Landmark landmarkAt(const Parsed& parsed, std::size_t position) {
  const TokenStream& tokens = parsed.tokens;
  Landmark landmark{
      .word = tokens.spellingOf(position), .location = whereExpanded(parsed, position), .count = 0};
  for (std::size_t other = 0; other < tokens.size(); ++other) {
    if (tokens[other].getIdentifierInfo() != tokens[position].getIdentifierInfo()) continue;
    const Location location = whereExpanded(parsed, other);
    if (location.line != landmark.location.line ||
        llvm::sys::path::filename(location.file) != llvm::sys::path::filename(landmark.location.file))
      continue;
    ++landmark.count;
    if (other < position) ++landmark.ordinal;
  }
  return landmark;
}

DeclarationTokens tokensOf(const Parsed& parsed, const FunctionDecl* declaration) {
  const TokenStream& tokens = parsed.tokens;
  const auto refuse = [&](const char* what) {
    obstruct(parsed, declaration->getLocation(), "'{0}' {1}", declaration->getNameAsString(), what);
  };
  const FunctionTypeLoc type = declaration->getFunctionTypeLoc();
  if (declaration->getFriendObjectKind() != Decl::FOK_None) refuse("is declared as a friend");
  if (declaration->isLocalExternDecl()) refuse("is declared inside a function");
  if (!type || type.getLParenLoc().isInvalid()) refuse("is declared through a type's name");
  if (parsed.sources().isInSystemHeader(declaration->getLocation())) refuse("is declared in a system header");

  DeclarationTokens parts{.begin = tokens.positionOf(declaration->getOuterLocStart()),
                          .specifiers = tokens.positionOf(declaration->getInnerLocStart()),
                          .name = tokens.positionOf(declaration->getLocation()),
                          .leftParenthesis = tokens.positionOf(type.getLParenLoc()),
                          .rightParenthesis = tokens.positionOf(type.getRParenLoc())};
  if (const FunctionTemplateDecl* described = declaration->getDescribedFunctionTemplate()) {
    if (described->isAbbreviated()) refuse("has an `auto` parameter");
    parts.begin = std::min(parts.begin, tokens.positionOf(described->getBeginLoc()));
  }
  if (declaration->doesThisDeclarationHaveABody()) {
    const TokenRange body = tokens.rangeOf(declaration->getBody());
    parts.body = body.begin;
    parts.end = body.end;
  } else {
    parts.body = parts.rightParenthesis;
    while (parts.body + 1 < tokens.size() && !tokens.is(parts.body, tok::semi)) ++parts.body;
    parts.end = parts.body + 1;
  }
  const Token& last = tokens[parts.end - 1];
  parts.place.name = landmarkAt(parsed, parts.name);
  if (last.getLocation().isMacroID() ||
      whereExpanded(parsed, parts.end - 1).file != parts.place.name.location.file)
    refuse("ends inside a macro");
  parts.place.offset = parsed.sources().getFileOffset(last.getEndLoc());
  const SourceRange code(tokens.locationOf(parts.begin), last.getLocation());
  requireParsed(parsed, code);
  if (const SourceRange* conditional = parsed.conditionalIn(code))
    obstruct(parsed, conditional->getBegin(), "the code of '{0}' depends on whether the compiler is Clang",
             declaration->getNameAsString());
  return parts;
}

void TokenEdits::erase(TokenRange range) {
  for (std::size_t position = range.begin; position < range.end; ++position) instead[position] = "";
}

void TokenEdits::eraseAttributes(const Parsed& parsed, TokenRange range) {
  for (std::size_t position = range.begin; position < range.end; ++position)
    if (parsed.tokens.is(position, tok::kw___attribute))
      erase({position, parsed.tokens.endOfAttribute(position)});
}

void TokenEdits::keepMeaningOfBody(const Parsed& parsed, const FunctionDecl* function) {
  const TokenRange body = parsed.tokens.rangeOf(function->getBody());
  for (const std::size_t position : llvm::seq(body.begin, body.end))
    if (parsed.tokens[position].isOneOf(tok::kw___func__, tok::kw___FUNCTION__))
      instead[position] = text("\"{0}\"", function->getNameAsString());
  forEachNode(function->getBody(), [&](const Stmt* node) { addLoopHint(parsed, node, *this); });
}

std::string copyOf(const Parsed& parsed, TokenRange range, const TokenEdits& edits) {
  const TokenStream& tokens = parsed.tokens;
  std::string result;
  std::string gap;
  Location previous;
  for (std::size_t position = range.begin; position < range.end; ++position) {
    const Location location = whereExpanded(parsed, position);
    if (location.line != previous.line)
      gap = "\n" + std::string(location.column - 1, ' ');
    else if (gap.empty() && !mayTouch(tokens[position - 1], tokens[position]))
      gap = " ";
    previous = location;

    const auto before = edits.before.find(position);
    const auto instead = edits.instead.find(position);
    const std::string word = (before == edits.before.end() ? "" : before->second) +
                             (instead == edits.instead.end() ? tokens.spellingOf(position) : instead->second);
    if (word.empty()) continue;
    result += (result.empty() || word.front() == '\n' ? "" : gap) + word;
    gap.clear();
  }
  return result;
}

} // namespace approxcc
