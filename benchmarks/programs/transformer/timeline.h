// Times stretches of the default stream's work without making it wait.
#pragma once

#include "../../harness/cuda/device.h"

#include <string>

class Timeline {
public:
  struct Stretch {
    const char* name;
    float milliseconds;
  };

  /// Ends the stretch `name`, and starts the next. The first mark only starts one.
  void mark(const char* name) {
    marks.push_back({name, nullptr});
    harness::check(cudaEventCreate(&marks.back().event));
    harness::check(cudaEventRecord(marks.back().event));
  }

  /// Waits for the work, and empties the timeline.
  std::vector<Stretch> finish() {
    harness::check(cudaDeviceSynchronize());
    std::vector<Stretch> stretches;
    for (size_t i = 1; i < marks.size(); ++i) {
      stretches.push_back({marks[i].name, 0});
      harness::check(
          cudaEventElapsedTime(&stretches.back().milliseconds, marks[i - 1].event, marks[i].event));
    }
    for (const Mark& each : marks) harness::check(cudaEventDestroy(each.event));
    marks.clear();
    return stretches;
  }

private:
  struct Mark {
    const char* name;
    cudaEvent_t event;
  };
  std::vector<Mark> marks;
};
