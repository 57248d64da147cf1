#include "api/stream.h"

struct CUevent_st {
  int device;
  unsigned flags;
  std::shared_ptr<simulator::Task> task;
  /// If it was last recorded in a capture.
  std::shared_ptr<simulator::Capture> capture;
  simulator::Nodes frontier;
};

namespace simulator {
namespace {

using Event = CUevent_st;
using Events = Handles<Event>;

void record(Event& event, Stream& stream) {
  require(event.device == stream.device, cudaErrorInvalidResourceHandle, "the event is of another device");
  if (!stream.capture) enqueue(stream, cudaGraphNodeTypeEventRecord, nullptr);
  event.task = stream.capture ? nullptr : stream.last;
  event.capture = stream.capture;
  event.frontier = stream.frontier;
}

void wait(Stream& stream, const Event& event) {
  if (!event.capture) {
    if (stream.capture && event.task)
      failCapture(*stream.capture, cudaErrorStreamCaptureIsolation, "a capture waits for work outside it");
    if (!stream.capture) enqueue(stream, cudaGraphNodeTypeWaitEvent, nullptr, event.task);
    return;
  }
  requireValue(!event.capture->isOver, "the event was recorded in a capture that is over");
  if (stream.kind == Stream::Kind::Legacy)
    failCapture(*event.capture, cudaErrorStreamCaptureImplicit, "the legacy stream cannot join a capture");
  if (stream.capture && stream.capture != event.capture)
    failCapture(*stream.capture, cudaErrorStreamCaptureMerge, "the event is of another capture");
  stream.capture = event.capture;
  stream.frontier.insert(stream.frontier.end(), event.frontier.begin(), event.frontier.end());
}

const Event& outsideCapture(cudaEvent_t handle) {
  const Event& event = Events::at(handle);
  if (event.capture)
    failCapture(*event.capture, cudaErrorCapturedEvent, "the event was recorded in a capture");
  return event;
}

/// The work is not ready at the first query, but is at the second.
bool poll(const Event& event) {
  const bool isReady = !event.task || event.task->isDone;
  complete(event.task);
  return isReady;
}

} // namespace

void destroyEventsOf(int device) {
  std::erase_if(Events::all(), [&](const auto& entry) { return entry.first->device == device; });
}

} // namespace simulator

using namespace simulator;

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return enterContext([&] { given(event) = Events::add({thisThread().device, flags}); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return enterContext([&] { given(event) = Events::add({thisThread().device, cudaEventDefault}); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return enterContext([&] { Events::remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return enterContext([&] { record(Events::at(event), streamOf(stream)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream, unsigned flags) {
  return enterContext([&] {
    Event& event = Events::at(handle);
    if (flags != cudaEventRecordExternal) return record(event, streamOf(stream));
    require(streamOf(stream).capture != nullptr, cudaErrorIllegalState,
            "an external event outside a capture");
    // The event shows nothing until the graph has run.
    enqueue(streamOf(stream), cudaGraphNodeTypeEventRecord, [owner = Events::all().at(handle)] {
      const double now = deviceNumbered(owner->device).milliseconds;
      *owner = {owner->device, owner->flags, std::make_shared<Task>(Task{.isDone = true, .finishTime = now})};
      return 0.0;
    });
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return enterContext([&] {
    if (flags != cudaEventWaitDefault) unsupported("flag", "cudaEventWaitExternal");
    wait(streamOf(stream), Events::at(event));
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return enterContext([&] {
    const Event& event = outsideCapture(handle);
    checkUnsafeCall();
    complete(event.task);
    checkHealth(event.device);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  bool isReady = true;
  const cudaError_t result = enterContext([&] {
    const Event& event = outsideCapture(handle);
    checkUnsafeCall();
    isReady = poll(event);
  });
  return isReady ? result : cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t first, cudaEvent_t last) {
  bool isReady = true;
  const cudaError_t result = enterContext([&] {
    const Event &start = outsideCapture(first), &end = outsideCapture(last);
    require(start.task && end.task && start.device == end.device &&
                ((start.flags | end.flags) & cudaEventDisableTiming) == 0,
            cudaErrorInvalidResourceHandle, "the events have no times to compare");
    isReady = poll(start);
    isReady &= poll(end);
    if (isReady) given(milliseconds) = static_cast<float>(end.task->finishTime - start.task->finishTime);
  });
  return isReady ? result : cudaErrorNotReady;
}
