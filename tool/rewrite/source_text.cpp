#include "rewrite/source_text.h"

#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <functional>

namespace approxcc {

std::string symbolOf(const Region& region) {
  std::string name = region.name;
  std::erase_if(name, std::not_fn(isWordCharacter));
  return "approxcc_" + name + "_" + region.fingerprint;
}

std::string stringLiteral(llvm::StringRef words) {
  std::string code = "\"";
  for (const unsigned char letter : words) {
    const bool isPlain = llvm::isPrint(letter) && letter != '"' && letter != '\\' && letter != '?';
    code += isPlain ? std::string(1, letter) : text("\\{0}{1}{2}", letter >> 6, letter >> 3 & 7, letter & 7);
  }
  return code + '"';
}

std::string commentText(std::string words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool endsPair =
        i > 0 && llvm::is_contained({"/*", "*/", "??"}, llvm::StringRef(words).substr(i - 1, 2));
    if (!llvm::isPrint(words[i]) || words[i] == '\\' || endsPair) words[i] = '_';
  }
  return words;
}

std::string withMacrosHidden(const std::string& code, const std::vector<std::string>& macros) {
  std::string before, after;
  for (const std::string& macro : macros) {
    before += text("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
    after += text("#pragma pop_macro(\"{0}\")\n", macro);
  }
  return before + code + after;
}

} // namespace approxcc
