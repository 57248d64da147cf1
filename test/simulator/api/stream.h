#pragma once

#include "api/graph.h"

namespace simulator {

struct Capture {
  Graph* graph;
  cudaStream_t origin;
  cudaStreamCaptureMode mode;
  const HostThread* thread;
  Word identity;
  bool isInvalidated = false, isOver = false;
};

} // namespace simulator

struct CUstream_st {
  enum class Kind : std::uint8_t { Legacy, Blocking, NonBlocking };

  Kind kind;
  int device, priority;
  simulator::Word identity;
  const void* owner = nullptr; ///< For a default stream, its device or its thread.
  std::shared_ptr<simulator::Task> last;
  std::shared_ptr<simulator::Capture> capture;
  simulator::Nodes frontier; ///< What the next captured node will follow.
};

namespace simulator {

using Stream = CUstream_st;

/// Knows the default streams too.
Stream& streamOf(cudaStream_t handle);

/// Queues work, or captures it.
void enqueue(Stream& stream, cudaGraphNodeType type, Work work,
             const std::shared_ptr<Task>& alsoAfter = nullptr);
void synchronize(Stream& stream);

/// Spoils a capture, as any error in it does.
[[noreturn]] void failCapture(Capture& capture, cudaError_t code, std::string_view message);
/// Refuses the legacy stream while a stream that it would wait for is captured.
void checkImplicitCapture(const Stream& stream);
/// For calls such as cudaMalloc, which captures forbid unless their mode or the thread's is relaxed.
void checkUnsafeCall();

void destroyStreamsOf(int device);
void destroyEventsOf(int device);

} // namespace simulator
