// Orders changes of device state after the launches before them, and before those that follow, by events alone.
// So a launch sees one setting from its start to its end, and the host waits for no kernel.
#ifndef APPROXCC_CONTROL_LAUNCH_ORDER_H
#define APPROXCC_CONTROL_LAUNCH_ORDER_H

#include "constants.h"

#include <map>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace control {

/// Of one context, which is current in each call.
class LaunchOrder {
public:
  void beforeLaunch(cudaStream_t stream) {
    Track* track = trackOf(stream);
    if (track == nullptr || track->changesAwaited == changes) return;
    if (cudaStreamWaitEvent(stream, changed, 0) == cudaSuccess) track->changesAwaited = changes;
  }

  void afterLaunch(cudaStream_t stream) {
    if (const Track* track = trackOf(stream)) cudaEventRecord(track->launched, stream);
  }

  /// Makes `stream` wait for all launches and changes so far. False if no launch is in flight.
  bool follow(cudaStream_t stream) {
    dropFinished();
    for (const auto& track : tracks) cudaStreamWaitEvent(stream, track.second.launched, 0);
    if (changes != 0) cudaStreamWaitEvent(stream, changed, 0);
    return !tracks.empty();
  }

  /// Later launches wait for what `stream` holds now.
  cudaError_t noteChange(cudaStream_t stream) {
    cudaError_t result = cudaSuccess;
    if (changed == nullptr) result = cudaEventCreateWithFlags(&changed, cudaEventDisableTiming);
    if (result == cudaSuccess) result = cudaEventRecord(changed, stream);
    if (result == cudaSuccess) ++changes;
    return result;
  }

private:
  struct Track {
    /// After the stream's latest launch. The program may destroy the stream, but this stays.
    cudaEvent_t launched;
    Word changesAwaited;
  };

  /// Null for a stream that is being captured: nothing runs on it, and its graph must stay as the program makes it.
  Track* trackOf(cudaStream_t stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    Word identity = 0;
    if (cudaStreamIsCapturing(stream, &status) != cudaSuccess || status != cudaStreamCaptureStatusNone ||
        cudaStreamGetId(stream, &identity) != cudaSuccess)
      return nullptr;
    const auto known = tracks.find(identity);
    if (known != tracks.end()) return &known->second;
    if (tracks.size() >= 2 * keptTracks + kFewTracks) dropFinished();
    Track track{nullptr, 0};
    if (cudaEventCreateWithFlags(&track.launched, cudaEventDisableTiming) != cudaSuccess) return nullptr;
    return &(tracks[identity] = track);
  }

  void dropFinished() {
    for (auto track = tracks.begin(); track != tracks.end();) {
      if (cudaEventQuery(track->second.launched) == cudaErrorNotReady) {
        ++track;
      } else {
        cudaEventDestroy(track->second.launched);
        track = tracks.erase(track);
      }
    }
    keptTracks = tracks.size();
  }

  static constexpr std::size_t kFewTracks = 64;

  /// By the stream's identity, which unlike its handle is never used again.
  std::map<Word, Track> tracks;
  std::size_t keptTracks = 0;
  cudaEvent_t changed = nullptr;
  Word changes = 0;
};

} // namespace control
} // namespace approxcc
#pragma GCC visibility pop

#endif
