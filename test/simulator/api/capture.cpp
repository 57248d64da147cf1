// Stream capture, and the calls that it forbids.
#include "api/stream.h"

namespace simulator {
namespace {

bool hasUnjoinedWork(const Graph& graph, const Nodes& frontier) {
  std::vector<char> isJoined(graph.nodes.size());
  for (const CUgraphNode_st* node : frontier) isJoined[node->place] = 1;
  for (std::size_t place = graph.nodes.size(); place-- > 0;) {
    if (isJoined[place] == 0) return true;
    for (const std::size_t earlier : graph.nodes[place]->after) isJoined[earlier] = 1;
  }
  return false;
}

Graph* endCapture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, cudaErrorIllegalState, "the stream is not being captured");
  if (capture->origin != &stream)
    failCapture(*capture, cudaErrorStreamCaptureUnmatched, "it began in another stream");
  require(capture->mode == cudaStreamCaptureModeRelaxed || capture->thread == &thisThread(),
          cudaErrorStreamCaptureWrongThread, "it began in another thread");
  const bool isUnjoined = hasUnjoinedWork(*capture->graph, stream.frontier);
  capture->isOver = true;
  for (const auto& entry : Handles<Stream>::all()) {
    if (entry.first->capture != capture) continue;
    entry.first->capture = nullptr;
    entry.first->frontier.clear();
  }
  if (capture->isInvalidated || isUnjoined) Handles<Graph>::remove(capture->graph);
  require(!capture->isInvalidated, cudaErrorStreamCaptureInvalidated, "a call failed during the capture");
  require(!isUnjoined, cudaErrorStreamCaptureUnjoined, "a forked stream was not joined");
  return capture->graph;
}

Capture* captureThatBlocks(const Stream& stream) {
  if (stream.kind != Stream::Kind::Legacy) return nullptr;
  for (const auto& entry : Handles<Stream>::all()) {
    const Stream& other = *entry.first;
    if (other.capture && other.kind == Stream::Kind::Blocking && other.device == stream.device)
      return other.capture.get();
  }
  return nullptr;
}

/// Asking spoils nothing, even when it fails.
cudaStreamCaptureStatus statusOf(const Stream& stream) {
  require(!captureThatBlocks(stream), cudaErrorStreamCaptureImplicit, "a blocking stream is being captured");
  if (!stream.capture) return cudaStreamCaptureStatusNone;
  return stream.capture->isInvalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

} // namespace

void failCapture(Capture& capture, cudaError_t code, std::string_view message) {
  capture.isInvalidated = true;
  fail(code, message);
}

void checkImplicitCapture(const Stream& stream) {
  if (Capture* capture = captureThatBlocks(stream))
    failCapture(*capture, cudaErrorStreamCaptureImplicit, "use of the legacy stream during a capture");
}

void checkUnsafeCall() {
  const HostThread& thread = thisThread();
  if (thread.captureMode == cudaStreamCaptureModeRelaxed) return;
  for (const auto& entry : Handles<Stream>::all()) {
    Capture* const capture = entry.first->capture.get();
    if (!capture || capture->mode == cudaStreamCaptureModeRelaxed) continue;
    const bool areBothGlobal =
        capture->mode == cudaStreamCaptureModeGlobal && thread.captureMode == capture->mode;
    if (capture->thread == &thread || areBothGlobal)
      failCapture(*capture, cudaErrorStreamCaptureUnsupported, "an unsafe call during a capture");
  }
}

} // namespace simulator

using namespace simulator;

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return enterContext([&] {
    Stream& stream = streamOf(handle);
    require(stream.kind != Stream::Kind::Legacy, cudaErrorStreamCaptureUnsupported,
            "capture of the legacy stream");
    require(!stream.capture, cudaErrorIllegalState, "the stream is already being captured");
    stream.capture = std::make_shared<Capture>(
        Capture{Handles<Graph>::add({}), &stream, mode, &thisThread(), nextIdentity()});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return enterContext([&] {
    given(graph) = nullptr;
    *graph = endCapture(streamOf(stream));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return enterContext([&] { given(status) = statusOf(streamOf(stream)); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* identity, cudaGraph_t* graph,
                                     const cudaGraphNode_t** frontier, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  return enterContext([&] {
    const Stream& stream = streamOf(handle);
    given(status) = statusOf(stream);
    if (*status != cudaStreamCaptureStatusActive) return;
    if (identity) *identity = stream.capture->identity;
    if (graph) *graph = stream.capture->graph;
    if (frontier) *frontier = stream.frontier.data();
    if (edges) *edges = nullptr;
    if (count) *count = stream.frontier.size();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData*, size_t count, unsigned flags) {
  return enterContext([&] {
    Stream& stream = streamOf(handle);
    require(stream.capture != nullptr, cudaErrorIllegalState, "the stream is not being captured");
    Nodes frontier(nodes, nodes + count);
    if (flags == cudaStreamAddCaptureDependencies)
      frontier.insert(frontier.end(), stream.frontier.begin(), stream.frontier.end());
    stream.frontier = frontier;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return enter([&] { std::swap(given(mode), thisThread().captureMode); });
}
