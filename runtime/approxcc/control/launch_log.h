// Tells when a context's launches have ended. Only the host waits for them, and never for long: a kernel may itself be
// waiting for a later launch, so a wait on the device could last for ever.
#ifndef APPROXCC_CONTROL_LAUNCH_LOG_H
#define APPROXCC_CONTROL_LAUNCH_LOG_H

#include "../internal_calls.h"

#include <map>
#include <memory>
#include <time.h>
#include <vector>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace control {

/// How long a change, or a reading of the statistics, waits for earlier launches.
constexpr int kPatienceSeconds = 5;

using SharedEvent = std::shared_ptr<CUevent_st>;

/// The launches that had been made at one moment. Their context is current in each call.
class EarlierLaunches {
public:
  void add(const SharedEvent& event) { events.push_back(event); }

  bool haveEnded() {
    while (!events.empty() && cudaEventQuery(events.back().get()) != cudaErrorNotReady) events.pop_back();
    return events.empty();
  }

  bool endWithin(double seconds) {
    const double deadline = now() + seconds;
    const timespec pause{0, 20000};
    while (!haveEnded()) {
      if (now() > deadline) return false;
      ::nanosleep(&pause, nullptr);
    }
    return true;
  }

private:
  static double now() {
    timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  std::vector<SharedEvent> events;
};

/// Of one context, which is current in each call.
class LaunchLog {
public:
  /// Nothing runs on a stream that is being captured, and its graph must stay as the program makes it.
  void noteLaunch(cudaStream_t stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    Identity identity = 0;
    if (cudaStreamIsCapturing(stream, &status) != cudaSuccess || status != cudaStreamCaptureStatusNone ||
        cudaStreamGetId(stream, &identity) != cudaSuccess)
      return;
    if (tracks.size() >= 2 * keptTracks + kFewTracks) dropFinished();
    Track& track = tracks[identity];
    if (!track.isReusable) {
      cudaEvent_t event = nullptr;
      if (cudaEventCreateWithFlags(&event, cudaEventDisableTiming) != cudaSuccess) return;
      track = {SharedEvent(event, cudaEventDestroy), true};
    }
    cudaEventRecord(track.launched.get(), stream);
  }

  EarlierLaunches soFar() {
    dropFinished();
    EarlierLaunches launches;
    for (auto& track : tracks) {
      launches.add(track.second.launched);
      track.second.isReusable = false;
    }
    return launches;
  }

private:
  struct Track {
    /// After the stream's latest launch. The program may destroy the stream, but this stays.
    SharedEvent launched;
    /// Not once it has been handed out: a later launch would prolong that wait.
    bool isReusable;
  };

  void dropFinished() {
    for (auto track = tracks.begin(); track != tracks.end();) {
      const SharedEvent& event = track->second.launched;
      const bool isRunning = event && cudaEventQuery(event.get()) == cudaErrorNotReady;
      track = isRunning ? std::next(track) : tracks.erase(track);
    }
    keptTracks = tracks.size();
  }

  static constexpr std::size_t kFewTracks = 64;

  /// By the stream's identity, which unlike its handle is never used again.
  std::map<Identity, Track> tracks;
  std::size_t keptTracks = 0;
};

} // namespace control
} // namespace approxcc
#pragma GCC visibility pop

#endif
