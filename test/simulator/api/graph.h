#pragma once

#include "api/tasks.h"

struct CUgraphNode_st {
  cudaGraphNodeType type;
  simulator::Work work;
  std::vector<std::size_t> after; ///< Earlier nodes, by their places in the graph.
  std::size_t place;
};

struct CUgraph_st {
  std::vector<std::shared_ptr<CUgraphNode_st>> nodes;
  std::vector<std::shared_ptr<void>> userObjects;
  std::vector<simulator::Word> allocations, releases; ///< The addresses in its memory nodes.
  std::weak_ptr<const void> instance;
};

namespace simulator {

using Graph = CUgraph_st;
using Nodes = std::vector<cudaGraphNode_t>;

cudaGraphNode_t addNode(Graph& graph, cudaGraphNodeType type, Work work, const Nodes& after);

} // namespace simulator
