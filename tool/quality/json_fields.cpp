#include "quality/text_fields.h"
#include "samples/columns.h"
#include "support/versioned_json.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace approxcc {
namespace {

using llvm::StringRef;
namespace json = llvm::json;

/// A document's text, with each value's index in its place.
class Document {
public:
  /// False once the text cannot be JSON.
  bool add(const TextLine& line) {
    std::size_t index = line.firstValue;
    for (StringRef rest = line.words; !rest.empty();) {
      if (depth == 0 && !indexed.empty()) return false;
      const bool isQuotedNumber =
          !isInString && rest.starts_with("\"\1\"") && !rest.substr(3).ltrim().starts_with(":");
      const char next = isQuotedNumber ? kValueMark : rest.front();
      const std::size_t length = isQuotedNumber ? 3 : isInString && next == '\\' ? 2 : 1;
      if (next == kValueMark || next == kIgnoredMark)
        indexed += isInString ? "#" : next == kValueMark ? std::to_string(index) : "null";
      else
        indexed += rest.take_front(length);
      index += rest.take_front(length).count(kValueMark);
      follow(next);
      rest = rest.substr(length);
    }
    return !isInString;
  }

  [[nodiscard]] bool isClosed() const { return depth == 0; }

  std::string indexed;

private:
  void follow(char next) {
    if (next == '"') isInString = !isInString;
    if (!isInString) depth += StringRef("[{").count(next) - StringRef("]}").count(next);
  }

  std::size_t depth = 0;
  bool isInString = false;
};

class Walk {
public:
  explicit Walk(std::map<std::string, Field>& fields) : fields(fields) {}

  void visit(const json::Value& value, const std::string& path) {
    if (const json::Object* object = value.getAsObject()) return visitMembers(*object, path);
    if (const json::Array* array = value.getAsArray()) return visitElements(*array, path);
    const std::optional<std::uint64_t> index = value.getAsUINT64();
    if (!index) return;
    Field& field = fields[path];
    if (field.indices.empty()) {
      field = {.name = "key " + quotedExcerpt(path), .keys = keys, .isInJson = true};
      field.keys.push_back(path);
    }
    field.indices.push_back(*index);
  }

private:
  void visitMembers(const json::Object& object, const std::string& path) {
    for (const auto& [key, member] : object) {
      keys.push_back(key.str());
      visit(member, path + (path.empty() ? "" : ".") + keys.back());
      keys.pop_back();
    }
  }

  /// The same rule as for an array's axes. The objects in a list are alike.
  void visitElements(const json::Array& array, const std::string& path) {
    for (const auto& [index, element] : llvm::enumerate(array)) {
      const json::Array* inner = element.getAsArray();
      const bool standsAlone =
          array.size() <= kShortAxis && (inner ? array.size() < inner->size() : !element.getAsObject());
      visit(element, path + "[" + (standsAlone ? std::to_string(index) : "") + "]");
    }
  }

  std::map<std::string, Field>& fields;
  std::vector<std::string> keys;
};

/// Its values are those from `begin` to `end`. A number that the reader of text took for a word is none of them.
void addDocument(const std::string& indexed, std::size_t begin, std::size_t end,
                 std::map<std::string, Field>& fields) {
  if (nestsTooDeeply(indexed)) return;
  llvm::Expected<json::Value> root = json::parse(json::isUTF8(indexed) ? indexed : json::fixUTF8(indexed));
  if (!root) return llvm::consumeError(root.takeError());
  std::map<std::string, Field> own;
  Walk(own).visit(*root, "");
  for (auto& [path, field] : own) {
    std::erase_if(field.indices, [&](std::size_t index) { return index < begin || index >= end; });
    if (field.indices.empty()) continue;
    if (const auto known = fields.find(path); known != fields.end())
      llvm::append_range(known->second.indices, field.indices);
    else
      fields[path] = std::move(field);
  }
}

} // namespace

std::map<std::string, Field> jsonFields(std::span<const TextLine> lines) {
  std::map<std::string, Field> fields;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    if (!StringRef("[{").contains(lines[first].words.front())) continue;
    Document document;
    std::size_t last = first;
    bool isJson = document.add(lines[last]);
    while (isJson && !document.isClosed() && last + 1 < lines.size()) isJson = document.add(lines[++last]);
    const std::size_t end = lines[last].firstValue + llvm::count(lines[last].words, kValueMark);
    if (isJson && document.isClosed()) addDocument(document.indexed, lines[first].firstValue, end, fields);
    first = last;
  }
  return fields;
}

} // namespace approxcc
