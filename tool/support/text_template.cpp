#include "support/text_template.h"

#include "support/files.h"
#include "support/installation.h"

#include <llvm/Support/Mustache.h>

namespace approxcc {
namespace {

std::string render(llvm::StringRef name, llvm::json::Object values, bool escapesHtml) {
  const std::string source = readFile(installation::templates() / (name + ".mustache").str());
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::mustache::MustacheContext context(allocator, saver);
  llvm::mustache::Template parsed(source, context);
  if (!escapesHtml) parsed.overrideEscapeCharacters(llvm::mustache::EscapeMap());

  std::string rendered;
  llvm::raw_string_ostream stream(rendered);
  parsed.render(llvm::json::Value(std::move(values)), stream);
  return rendered;
}

} // namespace

std::string renderTemplate(llvm::StringRef name, llvm::json::Object values) {
  return render(name, std::move(values), false);
}

llvm::json::Object with(llvm::json::Object values, std::initializer_list<llvm::json::Object::KV> more) {
  for (auto& [key, value] : llvm::json::Object(more)) values[key] = std::move(value);
  return values;
}

std::string renderHtmlTemplate(llvm::StringRef name, llvm::json::Object values) {
  return render(name, std::move(values), true);
}

} // namespace approxcc
