#include "nvcc/line_markers.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace approxcc::nvcc {

std::string LineMarker::file() const {
  std::string name;
  for (std::size_t i = 1; i + 1 < quotedFile.size(); ++i) name += quotedFile[quotedFile[i] == '\\' ? ++i : i];
  return name;
}

std::optional<LineMarker> readLineMarker(const Token& directive) {
  llvm::StringRef rest = llvm::StringRef(directive.text).drop_front().ltrim();
  LineMarker marker;
  if (directive.kind != TokenKind::Directive || rest.consumeInteger(10, marker.line) || rest.count('"') < 2)
    return std::nullopt;
  marker.quotedFile = rest.slice(rest.find('"'), rest.rfind('"') + 1);
  const llvm::StringRef flags = rest.rsplit('"').second;
  marker.entersFile = flags.contains('1');
  marker.leavesFile = flags.contains('2');
  marker.isSystemHeader = flags.contains('3');
  return marker;
}

void forEachDirective(std::string_view preprocessed,
                      llvm::function_ref<void(const Token&, const Location&)> visit) {
  LineMarker latest;
  std::size_t counted = 0;
  Lexer lexer(preprocessed);
  while (const auto token = lexer.next()) {
    if (token->kind != TokenKind::Directive) continue;
    if (const auto marker = readLineMarker(*token)) {
      latest = *marker;
      counted = token->end() + 1;
      continue;
    }
    latest.line += std::ranges::count(preprocessed.substr(counted, token->offset - counted), '\n');
    counted = token->offset;
    visit(*token, {latest.file(), latest.line, 1});
  }
}

} // namespace approxcc::nvcc
