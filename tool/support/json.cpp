#include "support/json.h"

namespace approxcc {
namespace {

constexpr int kMaxNesting = 64;

} // namespace

bool nestsTooDeeply(const std::string& contents) {
  int depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < contents.size() && depth <= kMaxNesting; ++i) {
    const char c = contents[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\' ? 1 : 0;
    else if (c == '[' || c == '{')
      ++depth;
    else if (c == ']' || c == '}')
      --depth;
  }
  return depth > kMaxNesting;
}

json::Value parseVersioned(const std::string& contents, int newestVersion) {
  if (nestsTooDeeply(contents)) fail("it nests more than {0} levels deep", kMaxNesting);
  json::Value root = unwrap(json::parse(contents), "it is not valid JSON");
  const std::int64_t version = root.getAsObject() ? root.getAsObject()->getInteger("version").value_or(0) : 0;
  if (version < 1) fail("it has no 'version'");
  if (version > newestVersion)
    fail("it has version {0}, from a newer approxcc: this one reads up to version {1}, so upgrade it",
         version, newestVersion);
  return root;
}

int versionOf(const json::Value& parsed) {
  return static_cast<int>(*parsed.getAsObject()->getInteger("version"));
}

bool require(bool holds, json::Path path, llvm::StringLiteral problem) {
  if (!holds) path.report(problem);
  return holds;
}

const json::Value* Members::find(llvm::StringRef name) const {
  const json::Value* member = object ? object->get(name) : nullptr;
  return member && !member->getAsNull() ? member : nullptr;
}

void readMembers(const json::Value& object, llvm::function_ref<bool(Members&)> map) {
  json::Path::Root root;
  if (Members members(object, root); map(members)) return;
  const std::string message = llvm::toString(root.getError());
  const auto [problem, place] = llvm::StringRef(message).split("(root).");
  fail("{0}{1}", problem == "expected uint64_t at " ? "expected a count at " : problem, place);
}

bool finiteNumber(const json::Value& value, double& out, json::Path path) {
  return fromJSON(value, out, path) && require(std::isfinite(out), path, "expected a finite number");
}

bool amount(const json::Value& value, double& out, json::Path path) {
  out = value.getAsString() == "inf" ? HUGE_VAL : value.getAsNumber().value_or(-1);
  return require(out >= 0, path, "expected a number of 0 or more");
}

bool optionalAmount(const json::Value& value, std::optional<double>& out, json::Path path) {
  return amount(value, out.emplace(), path);
}

std::string printJson(llvm::function_ref<void(json::OStream&)> write, unsigned indent) {
  std::string contents;
  llvm::raw_string_ostream out(contents);
  json::OStream stream(out, indent);
  write(stream);
  return contents;
}

std::string printVersioned(int version, llvm::function_ref<void(json::OStream&)> write) {
  const auto writeFile = [&](json::OStream& stream) {
    stream.object([&] {
      stream.attribute("version", version);
      write(stream);
    });
  };
  return printJson(writeFile, /*indent=*/2) + '\n';
}

std::string asUnicode(std::string_view bytes) {
  return json::isUTF8(bytes) ? std::string(bytes) : json::fixUTF8(bytes);
}

void writeRaw(json::OStream& stream, llvm::StringRef member, llvm::StringRef value) {
  stream.attributeBegin(member);
  stream.rawValue(value);
  stream.attributeEnd();
}

void writeText(json::OStream& stream, llvm::StringRef member, std::string_view value) {
  stream.attribute(member, asUnicode(value));
}

void writeAmount(json::OStream& stream, llvm::StringRef member, std::optional<double> value) {
  writeRaw(stream, member, !value || std::isfinite(*value) ? inOneLine(value) : inOneLine("inf"));
}

std::string inOneLine(std::string_view words) { return text("{0}", json::Value(asUnicode(words))); }

std::string objectInOneLine(const RawMembers& members) {
  const auto member = [](const auto& each) { return inOneLine(each.first) + ": " + each.second; };
  return '{' + llvm::join(llvm::map_range(members, member), ", ") + '}';
}

} // namespace approxcc

namespace llvm::json {

bool fromJSON(const Value& value, float& out, Path path) {
  out = static_cast<float>(value.getAsNumber().value_or(0));
  return approxcc::require(value.getAsNumber().has_value(), path, "expected number");
}

bool fromJSON(const Value& value, unsigned long long& out, Path path) {
  out = value.getAsUINT64().value_or(0);
  return approxcc::require(value.getAsUINT64().has_value(), path, "expected a count");
}

bool fromJSON(const Value& value, const Value*& out, Path /*path*/) {
  out = &value;
  return true;
}

} // namespace llvm::json
