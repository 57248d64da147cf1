#include "formats/columns.h"
#include "support/json.h"
#include "tune/quality/sections.h"
#include "tune/quality/text_fields.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace approxcc {
namespace {

using llvm::StringRef;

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
      if (isMark(next))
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

using Indices = std::vector<std::uint32_t>;

/// The numbers at one path.
struct Key {
  Field field;
  /// By the key of a string in an object around them, and then by that string.
  std::map<std::string, std::map<std::string, Indices>> byLabel;
};

/// Its values are those from `begin` to `end`. A number that the reader of text took for a word is none of them.
class Walk {
public:
  Walk(std::map<std::string, Key>& found, std::size_t begin, std::size_t end)
      : found(found), begin(begin), end(end) {}

  void visit(const json::Value& value, const std::string& path) {
    if (const json::Object* object = value.getAsObject()) return visitMembers(*object, path);
    if (const json::Array* array = value.getAsArray()) return visitElements(*array, path);
    const std::optional<std::uint64_t> index = value.getAsUINT64();
    if (!index || *index < begin || *index >= end) return;
    auto& [field, byLabel] = found[path];
    if (field.indices.empty()) {
      field = {.name = "key " + quotedExcerpt(path), .keys = keys, .isInJson = true};
      field.keys.push_back(path);
    }
    field.indices.push_back(*index);
    for (const auto& [key, label] : labels) byLabel[key][label].push_back(*index);
  }

private:
  void visitMembers(const json::Object& object, const std::string& path) {
    const std::size_t outerLabels = labels.size();
    for (const auto& [key, member] : object)
      if (const auto label = member.getAsString()) labels.emplace_back(path + "." + key.str(), *label);
    for (const auto& [key, member] : object) {
      keys.push_back(key.str());
      visit(member, path + (path.empty() ? "" : ".") + keys.back());
      keys.pop_back();
    }
    labels.resize(outerLabels);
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

  std::map<std::string, Key>& found;
  std::size_t begin, end;
  std::vector<std::string> keys;
  std::vector<std::pair<std::string, std::string>> labels;
};

void addDocument(const std::string& indexed, std::size_t begin, std::size_t end,
                 std::map<std::string, Key>& found) {
  if (nestsTooDeeply(indexed)) return;
  llvm::Expected<json::Value> root = json::parse(asUnicode(indexed));
  if (!root) return llvm::consumeError(root.takeError());
  Walk(found, begin, end).visit(*root, "");
}

} // namespace

std::vector<Field> jsonFields(std::span<const TextLine> lines) {
  std::map<std::string, Key> found;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    if (!StringRef("[{").contains(lines[first].words.front())) continue;
    Document document;
    std::size_t last = first;
    bool isJson = document.add(lines[last]);
    while (isJson && !document.isClosed() && last + 1 < lines.size()) isJson = document.add(lines[++last]);
    if (isJson && document.isClosed())
      addDocument(document.indexed, lines[first].firstValue, endOf(lines[last]), found);
    first = last;
  }
  std::vector<Field> fields;
  for (auto& [path, key] : found) {
    fields.push_back(key.field);
    for (auto& [name, kinds] : key.byLabel)
      if (areKinds(kinds.size(), key.field.indices.size()))
        for (auto& [label, indices] : kinds) fields.push_back(kindOf(key.field, label, std::move(indices)));
  }
  return fields;
}

} // namespace approxcc
