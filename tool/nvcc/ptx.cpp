#include "nvcc/ptx.h"

#include "nvcc/lexer.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace approxcc::nvcc {
namespace {

/// Generated namespaces, the runtime's namespace and the comment in a model's code all hold this.
constexpr llvm::StringRef kGeneratedMark = "approxcc";
constexpr std::string_view kRuntimePrefix = "_ZN8approxcc";
constexpr llvm::StringRef kFirstPassMark = "approxcc_first_";
constexpr llvm::StringRef kSecondPassMark = "approxcc_second_";

struct Function : Entry {
  /// Every word of its body, the names of its callees among them.
  std::set<std::string_view> words;
};

/// Reads up to the body's brace. False for a declaration.
bool readHeader(Lexer& lexer, Function& function) {
  Token previous;
  int parentheses = 0;
  while (const auto token = lexer.next()) {
    if (token->kind == TokenKind::OpenBrace) {
      if (!function.registerLimit) function.limitBegin = function.limitEnd = token->offset;
      return true;
    }
    // A `.pragma "...";` may stand before the body.
    if (token->text == ";" && !previous.text.starts_with('"')) return false;
    parentheses += static_cast<int>(token->text == "(") - static_cast<int>(token->text == ")");

    const bool isDirective = previous.text == ".";
    if (token->kind == TokenKind::Word && !isDirective && parentheses == 0 && function.name.empty())
      function.name = token->text;
    if (isDirective && (token->text == "maxntid" || token->text == "reqntid"))
      function.hasLaunchBounds = true;
    if (int limit = 0; llvm::is_contained({"maxnreg", "local_maxnreg"}, previous.text) &&
                       llvm::to_integer(token->text, limit)) {
      function.registerLimit = limit;
      function.limitBegin = previous.offset - 1;
      function.limitEnd = token->end();
    }
    previous = *token;
  }
  return false;
}

void readBody(Lexer& lexer, Function& function) {
  const llvm::StringRef name = function.name;
  function.isAdded = name.contains(kFirstPassMark) || name.contains(kSecondPassMark);
  function.runsGeneratedCode = name.contains(kGeneratedMark);
  for (int depth = 1; depth > 0;) {
    const auto token = lexer.next();
    if (!token) break;
    if (token->kind == TokenKind::OpenBrace) ++depth;
    if (token->kind == TokenKind::CloseBrace) --depth;
    if (token->kind == TokenKind::Word) function.words.insert(token->text);
    if (llvm::StringRef(token->text).contains(kGeneratedMark)) function.runsGeneratedCode = true;
  }
  function.makesCalls = function.words.contains("call");
  // The driver passes the grid's workspace in these registers.
  function.isCooperative = function.words.contains("envreg1") || function.words.contains("envreg2");
}

std::vector<Function> readFunctions(std::string_view ptx) {
  std::vector<Function> functions;
  Lexer lexer(ptx);
  std::string_view previous;
  while (const auto token = lexer.next()) {
    if (previous == "." && (token->text == "entry" || token->text == "func")) {
      Function function;
      function.isKernel = token->text == "entry";
      if (readHeader(lexer, function)) {
        readBody(lexer, function);
        functions.push_back(std::move(function));
      }
    }
    previous = token->text;
  }
  return functions;
}

void markCallers(std::vector<Function>& functions) {
  std::vector<const Function*> pending;
  for (const Function& function : functions)
    if (function.runsGeneratedCode) pending.push_back(&function);
  while (!pending.empty()) {
    const Function& callee = *pending.back();
    pending.pop_back();
    if (callee.isKernel) continue;
    for (Function& caller : functions) {
      const bool callsThroughPointer =
          caller.words.contains("callprototype") || caller.words.contains("calltargets");
      if (caller.runsGeneratedCode || !(callsThroughPointer || caller.words.contains(callee.name))) continue;
      caller.runsGeneratedCode = true;
      pending.push_back(&caller);
    }
  }
}

} // namespace

std::vector<Entry> readEntries(std::string_view ptx) {
  std::vector<Function> functions = readFunctions(ptx);
  markCallers(functions);
  return {functions.begin(), functions.end()};
}

bool hasLocalLimits(std::string_view ptx) {
  constexpr int kFirstVersion = 9;
  int version = 0;
  return !llvm::StringRef(ptx).split("\n.version ").second.consumeInteger(10, version) &&
         version >= kFirstVersion;
}

std::string withRegisterLimits(std::string_view ptx, const RegistersByEntry& limits, bool areLocal) {
  std::string result;
  std::size_t copied = 0;
  for (const Entry& entry : readEntries(ptx)) {
    const auto limit = limits.find(entry.name);
    if (limit == limits.end()) continue;
    result.append(ptx, copied, entry.limitBegin - copied);
    result += text(".{0}maxnreg {1}{2}", areLocal && !entry.registerLimit ? "local_" : "", limit->second,
                   entry.registerLimit ? "" : "\n");
    copied = entry.limitEnd;
  }
  return result.append(ptx, copied);
}

std::string withAddedKernelsPreloaded(std::string ptx) {
  std::vector<std::string> names;
  for (const Entry& entry : readEntries(ptx))
    if (entry.isKernel && (entry.isAdded || entry.name.starts_with(kRuntimePrefix)))
      names.push_back(entry.name);
  if (names.empty()) return ptx;
  // The driver loads a kernel with its module if a variable holds its address.
  return ptx + text("\n.global .align 8 .u64 approxcc_preloaded[{0}] = {1};\n", names.size(),
                    "{" + llvm::join(names, ", ") + "}");
}

RegistersByEntry readRegisterCounts(std::string_view report) {
  RegistersByEntry counts;
  std::string entry;
  for (const llvm::StringRef line : llvm::split(report, '\n')) {
    if (const llvm::StringRef name = line.split("Compiling entry function '").second; !name.empty())
      entry = name.split('\'').first.str();
    llvm::StringRef used = line.split(": Used ").second;
    if (int count = 0; !entry.empty() && !used.consumeInteger(10, count))
      counts[std::exchange(entry, {})] = count;
  }
  return counts;
}

} // namespace approxcc::nvcc
