#include "technique/math/decisions.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace approxcc::math {
namespace {

constexpr double kLargestTolerance = 1e-3;

/// But for the numbers of their sites.
bool isSame(const Node& a, const Node& b) {
  return a.kind == b.kind && a.name == b.name && a.real == b.real && a.whole == b.whole &&
         std::ranges::equal(a.children, b.children, isSame);
}

/// Whether both ways give the same where the two sides of the comparison are equal.
bool isContinuous(const Node& branch) {
  const Node& test = branch.children[0];
  if (!isComparison(test) || test.name == "==" || test.name == "!=") return false;
  const auto areItsSides = [&](const Node& a, const Node& b) {
    return (isSame(a, test.children[0]) && isSame(b, test.children[1])) ||
           (isSame(b, test.children[0]) && isSame(a, test.children[1]));
  };
  if (branch.kind == Kind::Choice) return areItsSides(branch.children[1], branch.children[2]);
  const std::vector<Node>& done = branch.children[1].children;
  return done.size() == 1 && done[0].kind == Kind::Assign && branch.children[2].children.empty() &&
         areItsSides(done[0].children[0], done[0].children[1]);
}

bool isTolerance(const Node& side) {
  if (side.kind == Kind::Literal) return side.real > 0 && side.real <= kLargestTolerance;
  return side.kind == Kind::Operator && side.name == "*" && llvm::any_of(side.children, isTolerance);
}

bool leavesLoop(const Node& statement) {
  return statement.kind == Kind::Break || statement.kind == Kind::Return;
}

class Slice {
public:
  explicit Slice(const Node& whole) {
    collect(whole, nullptr, "");
    while (!pending.empty()) add(*pending.pop_back_val());
    // A looser tolerance would move the results of its loop too.
    const auto isDeciding = [&](const Node& each) { return sites.contains(each.site); };
    for (const auto& [loop, test] : convergenceTests)
      if (any(*loop, isDeciding))
        forEach(*test, [&](const Node& each) {
          if (each.site >= 0) sites.insert(each.site);
        });
  }

  std::set<int> sites;

private:
  /// `ended` is the loop that the node may end.
  void collect(const Node& node, const Node* loop, const std::string& function, const Node* ended = nullptr) {
    if (node.kind == Kind::Function) functions[node.name] = &node;
    if (node.kind == Kind::Assign) values.emplace(node.children[0].name, &node.children[1]);
    const Function* own = functionOf(node);
    if (ended && isComparison(node) && llvm::any_of(node.children, isTolerance))
      convergenceTests.emplace_back(ended, &node);
    else if (isComparison(node) ||
             (own && (own->role == Role::Jumps || own->name == "fmod" || own->name == "copysign")) ||
             (node.kind == Kind::Convert && !isReal(node.type)))
      pending.push_back(own && own->name == "copysign" ? &node.children[1] : &node);

    for (const auto& [index, child] : llvm::enumerate(node.children)) {
      if (node.kind == Kind::Declare || node.kind == Kind::Return)
        values.emplace(node.kind == Kind::Return ? function : node.name, &child);
      if (node.kind == Kind::Invoke) values.emplace(functions.at(node.name)->children[index].name, &child);
      const Node* inner = node.kind == Kind::Loop ? &node : loop;
      const std::string& owner = node.kind == Kind::Function ? node.name : function;
      if (index == 0 && (node.kind == Kind::If || node.kind == Kind::Choice) && isContinuous(node))
        for (const Node& side : child.children) collect(side, inner, owner);
      else
        collect(child, inner, owner,
                endsLoop(node, index)         ? inner
                : node.kind == Kind::Operator ? ended
                                              : nullptr);
    }
  }

  static bool endsLoop(const Node& node, std::size_t child) {
    if (node.kind == Kind::Loop) return child == routine::kCondition;
    if (node.kind == Kind::Assign) return node.children[0].type == Type::Bool;
    return node.kind == Kind::If && (llvm::any_of(node.children[1].children, leavesLoop) ||
                                     llvm::any_of(node.children[2].children, leavesLoop));
  }

  void add(const Node& expression) {
    forEach(expression, [&](const Node& each) {
      if (each.site >= 0) sites.insert(each.site);
      if (!isReal(each.type) || (!isAccess(each) && each.kind != Kind::Invoke)) return;
      while (const auto given = values.extract(each.name)) pending.push_back(given.mapped());
    });
  }

  std::map<std::string, const Node*> functions;
  /// By a variable's, an array's or a function's name, the values that have not been followed yet.
  std::multimap<std::string, const Node*> values;
  llvm::SmallVector<const Node*> pending;
  /// Each loop with such a test.
  std::vector<std::pair<const Node*, const Node*>> convergenceTests;
};

} // namespace

std::set<int> decidingSites(const Node& whole) { return Slice(whole).sites; }

} // namespace approxcc::math
