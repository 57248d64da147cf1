// Work on a device runs as late as it may, so that a missing dependency gives a wrong result.
#pragma once

#include "api/state.h"

namespace simulator {

/// Returns how many milliseconds it took.
using Work = std::function<double()>;

struct Task;
using Tasks = std::vector<std::shared_ptr<Task>>;

struct Task {
  Work work;
  Tasks after; ///< Null ones count as done.
  int device = 0;
  bool isDone = false, isNeeded = false;
  double finishTime = 0;
};

std::shared_ptr<Task> submit(Work work, Tasks after, int device);

/// Runs what a task needs, and then the task.
void complete(const std::shared_ptr<Task>& task);
void completeAllOn(int device);
/// Reports a fault that work on a device has met.
void checkHealth(int device);

} // namespace simulator
