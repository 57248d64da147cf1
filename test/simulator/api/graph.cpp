// Graphs, their instances, and the user objects that they keep alive.
#include "api/modules.h"
#include "api/stream.h"
#include "machine/memory.h"
#include "support/settings.h"

#include <algorithm>

struct CUgraphExec_st {
  std::shared_ptr<const CUgraph_st> graph;
  bool freesOnLaunch;
  std::shared_ptr<simulator::Task> lastLaunch;
};

struct CUuserObject_st {
  std::weak_ptr<void> object;
  std::vector<std::shared_ptr<void>> references; ///< The program's own.
};

namespace simulator {
namespace {

using Graphs = Handles<Graph>;
using Instances = Handles<CUgraphExec_st>;
using UserObjects = Handles<CUuserObject_st>;

double runNodes(const Graph& graph) {
  double milliseconds = 0;
  std::vector<char> isDone(graph.nodes.size());
  for (std::size_t count = 0; count < graph.nodes.size(); ++count) {
    std::vector<std::size_t> ready;
    for (std::size_t i = shuffles() ? 0 : count; i < (shuffles() ? graph.nodes.size() : count + 1); ++i)
      if (isDone[i] == 0 &&
          std::ranges::all_of(graph.nodes[i]->after, [&](std::size_t j) { return isDone[j] != 0; }))
        ready.push_back(i);
    const CUgraphNode_st& node = *graph.nodes[ready[chooseAmong(ready.size())]];
    if (node.work) milliseconds += node.work();
    isDone[node.place] = 1;
  }
  return milliseconds;
}

bool hasMemoryNodes(const Graph& graph) { return !graph.allocations.empty() || !graph.releases.empty(); }

const Graph& copyable(cudaGraph_t graph) {
  require(!hasMemoryNodes(Graphs::at(graph)), cudaErrorNotSupported,
          "a graph with memory nodes cannot be copied");
  return *graph;
}

void launch(CUgraphExec_st& instance, Stream& stream) {
  if (stream.capture)
    failCapture(*stream.capture, cudaErrorStreamCaptureUnsupported, "a graph launch in a capture");
  const Work work = [graph = instance.graph, frees = instance.freesOnLaunch] {
    for (const Word address : graph->allocations) {
      Allocation& allocation = *memory().find(address);
      requireValue(frees || !allocation.data, "a graph was launched again before its memory was freed");
      memory().release(allocation);
    }
    return runNodes(*graph);
  };
  enqueue(stream, cudaGraphNodeTypeGraph, work, instance.lastLaunch);
  instance.lastLaunch = stream.last;
}

void dropReferences(CUuserObject_st& object, unsigned count) {
  requireValue(count <= object.references.size(), "more references than the program holds");
  object.references.resize(object.references.size() - count);
}

std::shared_ptr<void> referenceTo(cudaUserObject_t handle) {
  std::shared_ptr<void> reference = UserObjects::at(handle).object.lock();
  requireValue(reference != nullptr, "the user object was destroyed");
  return reference;
}

} // namespace

cudaGraphNode_t addNode(Graph& graph, cudaGraphNodeType type, Work work, const Nodes& after) {
  CUgraphNode_st node{type, std::move(work), {}, graph.nodes.size()};
  for (const CUgraphNode_st* earlier : after) node.after.push_back(earlier->place);
  return graph.nodes.emplace_back(std::make_shared<CUgraphNode_st>(std::move(node))).get();
}

} // namespace simulator

using namespace simulator;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) {
  return enterContext([&] { given(graph) = Graphs::add({}); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return enterContext([&] { given(clone) = Graphs::add(copyable(graph)); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return enterContext([&] { Graphs::remove(graph); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return enterContext([&] {
    const std::size_t size = Graphs::at(graph).nodes.size();
    for (std::size_t i = 0; nodes && i < given(count); ++i)
      nodes[i] = i < size ? graph->nodes[i].get() : nullptr;
    given(count) = nodes ? std::min(*count, size) : size;
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return enterContext([&] { given(type) = given(node).type; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaKernelNodeParams* call) {
  return enterContext([&] {
    const Work work = prepareLaunch(given(call).func, call->gridDim, call->blockDim, call->kernelParams,
                                    call->sharedMemBytes);
    given(node) = addNode(Graphs::at(graph), cudaGraphNodeTypeKernel, work, {after, after + count});
  });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
  return enterContext([&] {
    const Work work = [copy = Graph(copyable(child))] { return runNodes(copy); };
    given(node) = addNode(Graphs::at(graph), cudaGraphNodeTypeGraph, work, {after, after + count});
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long flags) {
  return enterContext([&] {
    require(!hasMemoryNodes(Graphs::at(graph)) || graph->instance.expired(), cudaErrorNotSupported,
            "a graph with memory nodes has one instance at a time");
    const auto copy = std::make_shared<const Graph>(*graph);
    graph->instance = copy;
    given(instance) = Instances::add({copy, (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0});
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(instance, graph, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  return enterContext([&] {
    const bool isAlike = std::ranges::equal(
        Instances::at(instance).graph->nodes, Graphs::at(graph).nodes,
        [](const auto& a, const auto& b) { return a->type == b->type && a->after == b->after; });
    given(info) = {isAlike ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    require(isAlike, cudaErrorGraphExecUpdateFailure, "the graphs differ in shape");
    instance->graph = std::make_shared<const Graph>(*graph);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t) {
  return enterContext([&] { Instances::at(instance); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  return enterContext([&] { launch(Instances::at(instance), streamOf(stream)); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return enterContext([&] { Instances::remove(instance); });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* handle, void* data, cudaHostFn_t destroy, unsigned count,
                                 unsigned flags) {
  return enterContext([&] {
    requireValue(count > 0 && flags == cudaUserObjectNoDestructorSync, "no references, or wrong flags");
    const std::shared_ptr<void> object(&lasting<char>(), [=](void*) { callBack([&] { destroy(data); }); });
    given(handle) = UserObjects::add({object, {count, object}});
  });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return enter([&] {
    const std::shared_ptr<void> reference = referenceTo(object);
    object->references.resize(object->references.size() + count, reference);
  });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return enter([&] { dropReferences(UserObjects::at(object), count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return enterContext([&] {
    for (unsigned i = 0; i < count; ++i) Graphs::at(graph).userObjects.push_back(referenceTo(object));
    if (flags == cudaGraphUserObjectMove) dropReferences(*object, count);
  });
}
