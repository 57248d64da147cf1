#pragma once

#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

namespace json = llvm::json;

/// Parses a file's text: an object whose "version" is at most `newestVersion`. Throws Error otherwise.
json::Value parseVersioned(const std::string& contents, int newestVersion);
int versionOf(const json::Value& parsed);

/// LLVM's parser recurses, so a text of brackets would overflow the stack.
bool nestsTooDeeply(const std::string& contents);

/// Reports the problem unless it `holds`.
bool require(bool holds, json::Path path, llvm::StringLiteral problem);

/// LLVM's ObjectMapper, with a choice of reader for each member. A type that has `bool mapMembers(Members&, T&)` can
/// be a member itself.
class Members {
public:
  Members(const json::Value& value, json::Path path)
      : mapper(value, path), object(value.getAsObject()), path(path) {}

  /// Only a `std::optional` may be absent or null.
  template <class T> bool operator()(llvm::StringLiteral name, T& out) {
    return mapper && mapper.map(name, out);
  }

  /// `read` has the form of a `fromJSON`.
  template <class T, class Read> bool operator()(llvm::StringLiteral name, T& out, Read read) {
    const json::Value* member = nullptr;
    return (*this)(name, member) && read(*member, out, path.field(name));
  }

  /// Leaves `out` alone if the member is absent or null.
  template <class T, class... Read> bool ifPresent(llvm::StringLiteral name, T& out, Read... read) {
    return mapper && (find(name) == nullptr || (*this)(name, out, read...));
  }

  /// Null if the member is absent or null.
  [[nodiscard]] const json::Value* find(llvm::StringRef name) const;

  bool require(bool holds, llvm::StringRef name, llvm::StringLiteral problem) {
    return approxcc::require(holds, path.field(name), problem);
  }

private:
  json::ObjectMapper mapper;
  const json::Object* object;
  json::Path path;
};

/// Throws Error, naming the member, if `map` fails.
void readMembers(const json::Value& object, llvm::function_ref<bool(Members&)> map);

template <class T> T readObject(const json::Value& object) {
  T result;
  readMembers(object, [&](Members& map) { return mapMembers(map, result); });
  return result;
}

// Readers.

bool finiteNumber(const json::Value& value, double& out, json::Path path);

/// Never negative. JSON has no infinity, so that is the string "inf".
bool amount(const json::Value& value, double& out, json::Path path);
bool optionalAmount(const json::Value& value, std::optional<double>& out, json::Path path);

inline auto nullAs(double stand) {
  return [=](const json::Value& value, double& out, json::Path path) {
    out = stand;
    return value.getAsNull() || fromJSON(value, out, path);
  };
}

/// `names` are in the order of the enumeration.
auto oneOf(const auto& names) {
  return [&]<class Enum>(const json::Value& value, Enum& out, json::Path path) {
    const auto found = llvm::find(names, std::string_view(value.getAsString().value_or("")));
    out = static_cast<Enum>(found - names.begin());
    return require(found != names.end(), path, "unknown name");
  };
}

auto arrayOf(auto read) {
  return [=](const json::Value& value, auto& out, json::Path path) {
    if (!require(value.getAsArray(), path, "expected array")) return false;
    for (const json::Value& item : *value.getAsArray())
      if (const json::Path place = path.index(out.size()); !read(item, out.emplace_back(), place))
        return false;
    return true;
  };
}

// Writers. An indenting stream would give each number a line and 17 digits, so rows are written as raw text.

/// The text of a value that `write` writes.
std::string printJson(llvm::function_ref<void(json::OStream&)> write, unsigned indent = 0);

/// The text of a file: an object with its version, and the members that `write` writes.
std::string printVersioned(int version, llvm::function_ref<void(json::OStream&)> write);

/// A path need not be UTF-8, but JSON must be.
std::string asUnicode(std::string_view bytes);

void writeRaw(json::OStream& stream, llvm::StringRef member, llvm::StringRef value);
void writeText(json::OStream& stream, llvm::StringRef member, std::string_view value);
void writeAmount(json::OStream& stream, llvm::StringRef member, std::optional<double> value);

void writeTexts(json::OStream& stream, llvm::StringRef member, const auto& texts) {
  stream.attributeArray(member, [&] {
    for (const auto& each : texts) stream.value(asUnicode(each));
  });
}

/// `write` writes an item's members.
void writeObjects(json::OStream& stream, llvm::StringRef member, const auto& items, const auto& write) {
  stream.attributeArray(member, [&] {
    for (const auto& item : items) stream.object([&] { write(stream, item); });
  });
}

/// `line` gives an item's raw text.
void writeLines(json::OStream& stream, llvm::StringRef member, const auto& items, const auto& line) {
  stream.attributeArray(member, [&] {
    for (const auto& item : items) stream.rawValue(line(item));
  });
}

// Raw text, on one line. A number that is not finite is null.
std::string inOneLine(std::string_view words);
using RawMembers = std::vector<std::pair<std::string_view, std::string>>;
std::string objectInOneLine(const RawMembers& members);
template <class Number>
  requires std::is_arithmetic_v<Number>
std::string inOneLine(Number number) {
  if constexpr (std::is_integral_v<Number>)
    return std::to_string(number);
  else
    return std::isfinite(number) ? shortestDigits(number) : "null";
}
inline std::string inOneLine(std::optional<double> number) { return number ? inOneLine(*number) : "null"; }
template <class Number>
  requires std::is_arithmetic_v<Number>
std::string inOneLine(const std::vector<Number>& numbers) {
  return '[' + llvm::join(llvm::map_range(numbers, [](Number each) { return inOneLine(each); }), ", ") + ']';
}

} // namespace approxcc

namespace llvm::json {

bool fromJSON(const Value& value, float& out, Path path);
bool fromJSON(const Value& value, unsigned long long& out, Path path);
/// For a member that is read later.
bool fromJSON(const Value& value, const Value*& out, Path path);

template <class T>
  requires requires(approxcc::Members& map, T& out) { mapMembers(map, out); }
bool fromJSON(const Value& value, T& out, Path path) {
  approxcc::Members map(value, path);
  return mapMembers(map, out);
}

} // namespace llvm::json
