#include "analysis/routine/pruning.h"

#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace approxcc::routine {
namespace {

using Names = std::set<std::string>;

bool isList(const Node& node) { return node.kind == Kind::Block || node.kind == Kind::Scope; }
bool assigns(const Node& node) {
  return any(node, [](const Node& each) { return each.kind == Kind::Assign; });
}

bool leavesScope(const Node& node) {
  return node.kind == Kind::Return || (node.kind != Kind::Scope && llvm::any_of(node.children, leavesScope));
}

/// A variable that only its own updates read is not read.
void addRead(const Node& node, const std::string& updated, Names& read) {
  if ((isAccess(node) || node.kind == Kind::Invoke) && node.name != updated) read.insert(node.name);
  for (const Node& child : node.children)
    addRead(child, node.kind == Kind::Assign ? node.children[0].name : updated, read);
}

bool isIdle(const Node& statement, const Names& read) {
  switch (statement.kind) {
  case Kind::Assign: return !read.contains(statement.children[0].name);
  case Kind::Table:
  case Kind::Function: return !read.contains(statement.name);
  case Kind::If: return statement.children[1].children.empty() && statement.children[2].children.empty();
  case Kind::Scope: return !assigns(statement);
  default: return false;
  }
}

/// True if it changed anything.
bool dropIdle(Node& node, const Names& read) {
  bool isChanged = false;
  for (Node& child : node.children) isChanged |= dropIdle(child, read);
  if (!isList(node)) return isChanged;
  const std::size_t before = node.children.size();
  std::vector<Node> kept;
  for (Node& statement : node.children) {
    if (!kept.empty() && isJump(kept.back())) break;
    const bool isPlain = statement.kind == Kind::Block ||
                         (statement.kind == Kind::Scope && llvm::none_of(statement.children, leavesScope));
    isChanged |= isPlain;
    if (isPlain)
      std::ranges::move(statement.children, std::back_inserter(kept));
    else if (!isIdle(statement, read))
      kept.push_back(std::move(statement));
  }
  if (node.kind == Kind::Scope && !kept.empty() && kept.back().kind == Kind::Return) kept.pop_back();
  node.children = std::move(kept);
  return isChanged || node.children.size() != before;
}

void dropAllIdle(Node& whole) {
  for (bool isChanged = true; isChanged;) {
    Names read;
    addRead(whole, "", read);
    isChanged = dropIdle(whole, read);
  }
}

bool isUnknown(const Node& expression, const Names& unknown) {
  return any(expression, [&](const Node& each) {
    return each.kind == Kind::Unknown || (isAccess(each) && unknown.contains(each.name));
  });
}

/// No output's value depends on such a condition, only whether it is stored. So the way that does the work is taken.
void decideUnknown(Node& node, const Names& unknown) {
  for (Node& child : node.children) decideUnknown(child, unknown);
  if (node.kind != Kind::If || !isUnknown(node.children[0], unknown)) return;
  const auto worth = [](const Node& side) { return assigns(side) ? 2 : side.children.empty() ? 1 : 0; };
  const int first = worth(node.children[1]), second = worth(node.children[2]);
  if (first != second) node = Node(node.children[first > second ? 1 : 2]);
}

using Counts = std::map<std::string, int>;

Counts mentionsIn(const Node& node) {
  Counts counts;
  forEach(node, [&](const Node& each) { counts[each.name] += isAccess(each) ? 1 : 0; });
  return counts;
}

/// `within` is all that a declaration in the list would reach.
void declareFirstValues(Node& list, const Node& within, const Counts& all,
                        std::map<std::string, Node>& undeclared) {
  const Counts here = mentionsIn(within);
  Counts seen;
  for (Node& statement : list.children) {
    for (const auto& [name, count] : mentionsIn(statement)) seen[name] += count;
    if (statement.kind != Kind::Assign || statement.children[0].kind != Kind::Variable) continue;
    const Node target = statement.children[0];
    if (seen[target.name] == 1 && here.at(target.name) == all.at(target.name) &&
        undeclared.erase(target.name) != 0)
      statement = {Kind::Declare, target.type, target.name, {statement.children[1]}};
  }
}

void declareWithin(Node& node, const Counts& all, std::map<std::string, Node>& undeclared) {
  if (isList(node)) declareFirstValues(node, node, all, undeclared);
  if (node.kind == Kind::Loop) declareFirstValues(node.children[kSetup], node, all, undeclared);
  for (Node& child : node.children) declareWithin(child, all, undeclared);
}

void declareAtStart(Node& list, std::map<std::string, Node>& undeclared) {
  for (const auto& [name, count] : mentionsIn(list))
    if (auto found = undeclared.extract(name)) list.children.insert(list.children.begin(), found.mapped());
}

} // namespace

void prune(Node& whole) {
  dropAllIdle(whole);
  Names unknown;
  for (bool grew = true; std::exchange(grew, false);)
    forEach(whole, [&](const Node& each) {
      if (each.kind == Kind::Assign && isUnknown(each.children[1], unknown))
        grew |= unknown.insert(each.children[0].name).second;
    });
  decideUnknown(whole, unknown);
  dropAllIdle(whole);
  if (isUnknown(whole, {})) fail("its course depends on values that are not among its inputs");
}

void addDeclarations(Node& whole, const std::map<std::string, Node>& declarations) {
  std::map<std::string, Node> undeclared = declarations;
  declareWithin(whole, mentionsIn(whole), undeclared);
  for (Node& statement : whole.children)
    if (statement.kind == Kind::Function) declareAtStart(statement.children.back(), undeclared);
  declareAtStart(whole, undeclared);
}

} // namespace approxcc::routine
