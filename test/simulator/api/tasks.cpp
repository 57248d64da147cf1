#include "api/tasks.h"

#include "support/settings.h"

#include <algorithm>

namespace simulator {
namespace {

/// A real launch blocks too when the queue is full.
constexpr std::size_t kMostPending = 256;

/// In the order of submission.
struct Queue {
  Tasks tasks;
};

Tasks& pending() { return lasting<Queue>().tasks; }

bool isDone(const std::shared_ptr<Task>& task) { return !task || task->isDone; }

void markNeeded(const std::shared_ptr<Task>& task) {
  if (isDone(task) || task->isNeeded) return;
  task->isNeeded = true;
  for (const auto& earlier : task->after) markNeeded(earlier);
}

void run(Task& task) {
  Device& device = deviceNumbered(task.device);
  try {
    if (task.work && device.fault == cudaSuccess) device.milliseconds += task.work();
  } catch (const Failure& failure) {
    report(failure.what());
    device.fault = failure.code;
  }
  task = {.device = task.device, .isDone = true, .finishTime = device.milliseconds};
}

std::size_t chooseNext() {
  std::vector<std::size_t> ready;
  for (std::size_t i = 0; i < pending().size(); ++i) {
    if (!shuffles() && pending()[i]->isNeeded) return i;
    if (shuffles() && std::ranges::all_of(pending()[i]->after, isDone)) ready.push_back(i);
  }
  return ready.at(chooseAmong(ready.size()));
}

} // namespace

std::shared_ptr<Task> submit(Work work, Tasks after, int device) {
  auto task = std::make_shared<Task>(Task{std::move(work), std::move(after), device});
  pending().push_back(task);
  if (settings().launchesBlock) complete(task);
  if (pending().size() > kMostPending) complete(std::shared_ptr(pending().front()));
  return task;
}

void complete(const std::shared_ptr<Task>& task) {
  markNeeded(task);
  while (!isDone(task)) {
    const auto place = pending().begin() + static_cast<std::ptrdiff_t>(chooseNext());
    const std::shared_ptr<Task> next = std::move(*place);
    pending().erase(place);
    run(*next);
  }
}

void completeAllOn(int device) {
  for (const auto& task : Tasks(pending()))
    if (task->device == device) complete(task);
}

void checkHealth(int device) {
  const cudaError_t fault = deviceNumbered(device).fault;
  require(fault == cudaSuccess, fault, "a fault on the device");
}

} // namespace simulator
