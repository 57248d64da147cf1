#include "analysis/frontend/clauses.h"

#include "support/spelling.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>
#include <span>

namespace approxcc {
namespace {

/// `keyword` or `keyword(argument, ...)`.
struct Clause {
  ClauseToken keyword;
  std::vector<ClauseTokens> arguments;

  template <class... Args> [[noreturn]] void reject(const char* pattern, const Args&... args) const {
    throw ClauseError(keyword.location, pattern, args...);
  }

  [[nodiscard]] const ClauseTokens& onlyArgument(const char* example) const {
    if (arguments.size() != 1) reject("'{0}' takes one argument, as in {1}", keyword.spelling, example);
    return arguments.front();
  }
};

bool isIdentifier(llvm::StringRef word) {
  const auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); };
  return !word.empty() && !llvm::isDigit(word.front()) && llvm::all_of(word, isLetter);
}

/// Takes one clause off the front of `rest`.
Clause takeClause(std::span<const ClauseToken>& rest) {
  Clause clause{rest.front(), {}};
  rest = rest.subspan(1);
  if (rest.empty() || rest.front().spelling != "(") return clause;
  clause.arguments.emplace_back();
  int depth = 0;
  for (rest = rest.subspan(1); !rest.empty(); rest = rest.subspan(1)) {
    const std::string& spelling = rest.front().spelling;
    if (depth == 0 && (spelling == "," || spelling == ")")) {
      if (clause.arguments.back().empty())
        throw ClauseError(rest.front().location, "'{0}' lacks an argument here", clause.keyword.spelling);
      if (spelling == ")") {
        rest = rest.subspan(1);
        return clause;
      }
      clause.arguments.emplace_back();
      continue;
    }
    if (spelling == "(" || spelling == "[") ++depth;
    if (spelling == ")" || spelling == "]") --depth;
    clause.arguments.back().push_back(rest.front());
  }
  clause.reject("'{0}(' is never closed", clause.keyword.spelling);
}

std::string joined(const ClauseTokens& tokens) {
  std::string result;
  for (const ClauseToken& token : tokens) result += token.spelling == "->" ? "." : token.spelling;
  return result;
}

ValueName valueName(const ClauseTokens& tokens) {
  const std::string spelling = joined(tokens);
  llvm::StringRef name = spelling;
  name.consume_front("*");
  name.consume_front("this.");
  return {name.str(), tokens.front().location};
}

void readName(const Clause& clause, Clauses& clauses) {
  const ClauseTokens& argument = clause.onlyArgument("name(put)");
  if (argument.size() != 1 || !isIdentifier(argument.front().spelling))
    clause.reject("a region's name is one identifier, which '{0}' is not", joined(argument));
  clauses.name = argument.front().spelling;
}

void readError(const Clause& clause, Clauses& clauses) {
  clauses.budget = clause.onlyArgument("error(0.5%)");
  clauses.budgetIsPercentage = clauses.budget.size() > 1 && clauses.budget.back().spelling == "%";
  if (clauses.budgetIsPercentage) clauses.budget.pop_back();
}

void readMetric(const Clause& clause, Clauses& clauses) {
  const std::string name = joined(clause.onlyArgument("metric(l2)"));
  clauses.metric = regionMetricNamed(name);
  std::vector<std::string> known;
  for (const MetricTraits& each : regionMetrics()) known.emplace_back(each.name);
  if (!clauses.metric) clause.reject("unknown metric '{0}'{1}", name, suggestion(name, known));
}

void readFloor(const Clause& clause, Clauses& clauses) { clauses.floor = clause.onlyArgument("floor(1e-3)"); }

void readTechnique(const Clause& clause, Clauses& clauses) {
  clauses.technique = joined(clause.onlyArgument("technique(table)"));
}

void readRange(const Clause& clause, Clauses& clauses) {
  const std::vector<ClauseTokens>& arguments = clause.arguments;
  const bool logarithmic = arguments.size() == 4 && joined(arguments[3]) == "log";
  if (arguments.size() != 3 && !logarithmic)
    clause.reject("write range(input, low, high) or range(input, low, high, log)");
  const ValueName input = valueName(arguments[0]);
  if (llvm::any_of(clauses.ranges, [&](const RangeClause& range) { return range.input.name == input.name; }))
    clause.reject("'{0}' has a range already", input.name);
  clauses.ranges.push_back({input, arguments[1], arguments[2], logarithmic});
}

template <std::vector<ValueName> Clauses::* Names> void readNames(const Clause& clause, Clauses& clauses) {
  if (clause.arguments.empty()) clause.reject("write {0}(name, ...)", clause.keyword.spelling);
  for (const ClauseTokens& argument : clause.arguments) (clauses.*Names).push_back(valueName(argument));
}

void readMatmul(const Clause& clause, Clauses& clauses) {
  clauses.isMatrix = true;
  clauses.contraction = clause.arguments;
}

struct ClauseKind {
  const char* keyword;
  void (*read)(const Clause&, Clauses&);
  bool repeats = false;
};

constexpr auto kKinds = std::to_array<ClauseKind>({
    {"name", readName},
    {"error", readError},
    {"metric", readMetric},
    {"floor", readFloor},
    {"technique", readTechnique},
    {"range", readRange, true},
    {"in", readNames<&Clauses::inputs>, true},
    {"out", readNames<&Clauses::outputs>, true},
    {"matmul", readMatmul},
});

const ClauseKind& kindOf(const ClauseToken& keyword) {
  std::vector<std::string> known;
  for (const ClauseKind& kind : kKinds) {
    if (keyword.spelling == kind.keyword) return kind;
    known.emplace_back(kind.keyword);
  }
  throw ClauseError(keyword.location, "unknown clause '{0}'{1}", keyword.spelling,
                    suggestion(keyword.spelling, known));
}

} // namespace

Clauses parseClauses(const ClauseTokens& tokens) {
  Clauses clauses;
  std::set<std::string> seen;
  for (std::span<const ClauseToken> rest = tokens; !rest.empty();) {
    const ClauseKind& kind = kindOf(rest.front());
    const Clause clause = takeClause(rest);
    if (!seen.insert(kind.keyword).second && !kind.repeats)
      clause.reject("'{0}' is given twice", kind.keyword);
    kind.read(clause, clauses);
    if (!rest.empty() && rest.front().spelling == ",") rest = rest.subspan(1);
  }
  for (const char* keyword : {"range", "in", "out", "technique"})
    if (clauses.isMatrix && seen.contains(keyword))
      throw ClauseError(tokens.front().location,
                        "'{0}' does not go with 'matmul', whose error is measured by a profile", keyword);
  return clauses;
}

bool covers(const ValueName& name, std::string_view value) {
  std::string compact(value);
  std::erase(compact, ' ');
  llvm::StringRef rest = compact;
  if (name.name == compact + "[0]") return true;
  return rest.consume_front(name.name) && (rest.empty() || rest.front() == '[' || rest.front() == '.');
}

std::optional<std::size_t> rangeClauseOf(const Clauses& clauses, std::string_view input) {
  std::optional<std::size_t> best;
  for (const auto& [index, range] : llvm::enumerate(clauses.ranges))
    if (covers(range.input, input) &&
        (!best || range.input.name.size() > clauses.ranges[*best].input.name.size()))
      best = index;
  return best;
}

} // namespace approxcc
