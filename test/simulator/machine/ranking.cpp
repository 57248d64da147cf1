// Orders basic blocks so that each follows its predecessors, and a loop's exits follow the whole loop. Running the
// lowest path first then reconverges a warp wherever a GPU does.
#include "machine/instruction.h"

#include <algorithm>

namespace simulator {
namespace {

class Ranking {
public:
  explicit Ranking(std::vector<Instruction>& code) : code(code), visits(code.size(), kUnvisited) {}

  /// Ranks the unvisited blocks that `roots` reach.
  void rankFrom(const std::vector<unsigned>& roots) {
    Components components;
    for (const unsigned root : roots)
      if (visits[root] == kUnvisited) visit(root, components);
    std::ranges::reverse(components);
    for (const std::vector<unsigned>& component : components) {
      const unsigned header = component.front();
      for (unsigned i = header, last = lastOf(header); i <= last; ++i) code[i].rank = nextRank++;
      // Without its header a loop falls apart.
      for (const unsigned block : component)
        if (block != header) visits[block] = kUnvisited;
      if (component.size() > 1) rankFrom(successorsOf(header));
    }
  }

private:
  using Components = std::vector<std::vector<unsigned>>;
  static constexpr unsigned kUnvisited = 0, kFinished = ~0U;

  unsigned lastOf(unsigned block) const {
    while (!code[block].endsBlock) ++block;
    return block;
  }

  std::vector<unsigned> successorsOf(unsigned block) const {
    const unsigned last = lastOf(block);
    std::vector<unsigned> successors = code[last].targets;
    if (code[last].guard || code[last].flow == Flow::Next || code[last].flow == Flow::Call)
      successors.push_back(last + 1);
    return successors;
  }

  /// Tarjan's strongly connected components. Returns the earliest unfinished visit that the block reaches.
  unsigned visit(unsigned block, Components& components) {
    stack.push_back(block);
    const unsigned depth = visits[block] = stack.size();
    unsigned earliest = depth;
    for (const unsigned next : successorsOf(block))
      earliest = std::min(earliest, visits[next] == kUnvisited ? visit(next, components) : visits[next]);
    if (earliest < depth) return earliest;
    for (const unsigned member : components.emplace_back(stack.begin() + depth - 1, stack.end()))
      visits[member] = kFinished;
    stack.resize(depth - 1);
    return kFinished;
  }

  std::vector<Instruction>& code;
  std::vector<unsigned> visits, stack;
  unsigned nextRank = 0;
};

} // namespace

void rankInstructions(std::vector<Instruction>& code) {
  for (Instruction& instruction : code) {
    if (instruction.flow != Flow::Next) instruction.endsBlock = true;
    for (const unsigned target : instruction.targets)
      if (target > 0) code[target - 1].endsBlock = true;
  }
  Ranking(code).rankFrom({0});
}

} // namespace simulator
