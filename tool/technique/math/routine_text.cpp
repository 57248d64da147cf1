#include "technique/math/routine_text.h"

#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace approxcc::math {
namespace {

constexpr int kMaxDepth = 512;

// Each in the order of its enumeration.
constexpr auto kKindNames = std::to_array<llvm::StringRef>(
    {"literal", "input",   "variable", "element", "operator", "call",     "invoke", "convert",
     "choice",  "unknown", "declare",  "array",   "table",    "function", "assign", "output",
     "block",   "scope",   "if",       "loop",    "break",    "continue", "return"});
constexpr auto kTypeNames = std::to_array<llvm::StringRef>(
    {"", "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"});
constexpr auto kModeNames = std::to_array<llvm::StringRef>({"", "float", "quick"});

bool hasName(Kind kind) {
  return (kind >= Kind::Variable && kind <= Kind::Invoke) ||
         (kind >= Kind::Declare && kind <= Kind::Function);
}

bool hasNumber(Kind kind) {
  return llvm::is_contained({Kind::Literal, Kind::Input, Kind::Array, Kind::Output, Kind::Loop}, kind);
}

void print(const Node& node, std::size_t depth, std::vector<std::string>& lines) {
  const bool startsLine = node.kind >= Kind::Declare && (node.kind != Kind::Block || lines.empty());
  if (startsLine) lines.emplace_back(depth, ' ');
  std::string& line = lines.back();
  line += text("{0}({1}", startsLine ? "" : " ", kKindNames[static_cast<int>(node.kind)]);
  for (const llvm::StringRef part :
       {kTypeNames[static_cast<int>(node.type)], kModeNames[static_cast<int>(node.mode)],
        llvm::StringRef(node.isChecked ? "checked" : "")})
    if (!part.empty()) line += ":" + part.str();
  if (hasName(node.kind)) line += " " + node.name;
  if (node.kind == Kind::Literal && isReal(node.type))
    line += " " + (std::isfinite(node.real) ? shortestDigits(node.real) : std::to_string(node.real));
  else if (hasNumber(node.kind))
    line += " " + std::to_string(node.whole);
  for (const Node& child : node.children) print(child, depth + (startsLine ? 1 : 0), lines);
  lines.back() += ')';
}

template <class Enum> Enum named(const auto& names, llvm::StringRef word) {
  const auto found = llvm::find(names, word);
  if (found == names.end()) fail("the routine has the unknown word '{0}'", word);
  return static_cast<Enum>(found - names.begin());
}

llvm::StringRef takeWord(llvm::StringRef& rest) {
  const llvm::StringRef word = (rest = rest.ltrim()).take_front(rest.find_first_of(" ()"));
  rest = rest.drop_front(word.size()).ltrim();
  return word;
}

Node parse(llvm::StringRef& rest, int depth) {
  if (depth > kMaxDepth) fail("it nests more than {0} levels deep", kMaxDepth);
  if (!rest.consume_front("(")) fail("the routine lacks a parenthesis");
  auto [kind, traits] = takeWord(rest).split(':');
  Node node{named<Kind>(kKindNames, kind)};
  node.isChecked = traits.consume_back(":checked");
  node.type = named<Type>(kTypeNames, traits.split(':').first);
  node.mode = named<Mode>(kModeNames, traits.split(':').second);
  if (hasName(node.kind)) node.name = takeWord(rest);
  const bool hasReal = node.kind == Kind::Literal && isReal(node.type);
  if (hasNumber(node.kind) && !(hasReal ? llvm::to_float(takeWord(rest), node.real)
                                        : llvm::to_integer(takeWord(rest), node.whole, 10)))
    fail("the routine lacks a number after '{0}'", kind);
  while (!rest.consume_front(")")) node.children.push_back(parse(rest, depth + 1));
  rest = rest.ltrim();
  return node;
}

} // namespace

std::vector<std::string> printRoutine(const Node& whole) {
  std::vector<std::string> lines;
  print(whole, 0, lines);
  return lines;
}

Node parseRoutine(const std::vector<std::string>& lines) {
  const std::string joined = llvm::join(lines, " ");
  llvm::StringRef rest = joined;
  Node whole = parse(rest, 0);
  if (!rest.empty()) fail("the routine has text after its end");
  return whole;
}

} // namespace approxcc::math
