// Trains a model, and measures its loss and its speed.
#pragma once

#include "model.cuh"

#include <unistd.h>

struct Schedule {
  int seed, steps;
  float peakRate;
};

/// Takes the steps from `first` up to `end`, and returns their median time in milliseconds.
inline float train(Model& model, const Text& text, const Schedule& schedule, int first, int end) {
  const int stepsAReport = std::max(schedule.steps / 10, 1);
  Timeline timeline;
  std::vector<float> times;
  timeline.mark("start");
  for (int step = first; step < end; ++step) {
    model.learn(text.trainingBatch(schedule.seed, step),
                learningRate(schedule.peakRate, step, schedule.steps));
    timeline.mark("step");
    if ((step + 1) % stepsAReport != 0 && step + 1 != end) continue;
    for (const Timeline::Stretch& stretch : timeline.finish()) times.push_back(stretch.milliseconds);
    const double loss = model.bitsPerByte();
    std::fprintf(stderr, "step %d of %d: %.4f bits per byte\n", step + 1, schedule.steps, loss);
    if (!std::isfinite(loss))
      harness::fail("training diverged", "the loss is not finite; try a lower --rate");
    timeline.mark("start");
  }
  timeline.finish();
  return harness::median(times);
}

/// Bits per byte, for each batch.
inline std::vector<double> heldOutLosses(Model& model, const Text& text, int batches) {
  std::vector<double> losses;
  for (int index = 0; index < batches; ++index) {
    model.predict(text.heldOutBatch(index, batches));
    losses.push_back(model.bitsPerByte());
  }
  return losses;
}

/// Prints the median time that a training step spends in each kernel. The weights do not change.
inline void printKernelTimes(Model& model, const Text& text, int steps) {
  struct Kernel {
    std::string name;
    std::vector<float> times; // In each step.
  };
  std::vector<Kernel> kernels;
  Timeline timeline;
  model.learn(text.trainingBatch(0, 0), 0);
  model.timeline = &timeline;
  for (int step = 0; step < steps; ++step) {
    // Holds the stream back while the step is queued, so that no kernel's time includes waiting for the host.
    harness::check(cudaLaunchHostFunc(nullptr, [](void*) { usleep(20000); }, nullptr));
    timeline.mark("start");
    model.learn(text.trainingBatch(0, step), 0);
    for (const Timeline::Stretch& stretch : timeline.finish()) {
      auto kernel = std::find_if(kernels.begin(), kernels.end(),
                                 [&](const Kernel& each) { return each.name == stretch.name; });
      if (kernel == kernels.end()) kernel = kernels.insert(kernel, {stretch.name, std::vector<float>(steps)});
      kernel->times[step] += stretch.milliseconds;
    }
  }
  model.timeline = nullptr;
  for (const Kernel& kernel : kernels)
    std::printf("%s milliseconds: %.5f\n", kernel.name.c_str(), harness::median(kernel.times));
}
