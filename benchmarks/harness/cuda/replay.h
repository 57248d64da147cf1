// Times work that takes only microseconds.
#pragma once

#include "device.h"

/// Milliseconds for one call of `work`, which must have run before: the median over replays of a graph of many
/// calls. That leaves out the host's cost of launching, which is larger for cuBLAS.
template <class Work> float replayedMilliseconds(cudaStream_t stream, int calls, int replays, Work work) {
  using harness::check;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  for (int call = 0; call < calls; ++call) work();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  const auto replay = [&] { check(cudaGraphLaunch(executable, nullptr)); };
  for (int warming = 0; warming < replays / 2; ++warming) replay();
  const float milliseconds = harness::medianMilliseconds(replays, replay) / calls;
  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));
  return milliseconds;
}
