// A byte-level GPT that trains on any text, and then writes more of it.
#include "../../harness/cuda/options.h"
#include "sampling.cuh"
#include "training.cuh"

using harness::Options;

constexpr const char* kUsage = R"(usage: transformer COMMAND [OPTION VALUE]...

  train      trains a new or a loaded model; the last line is its held-out loss
  evaluate   prints a loaded model's held-out loss
  sample     continues a prompt with a loaded model
  gradient   saves the gradient of the summed loss of the batch of --held-out 1
  kernels    prints the time that a training step spends in each kernel

The model
  --load FILE          a checkpoint, which also gives the four sizes
  --context N          bytes (512)
  --width N            (192)
  --layers N           (4)
  --heads N            (4)
Running it
  --text FILE          its last tenth is held out (the sources of the system's Python library)
  --batch N            sequences (8)
  --block N            threads a block, but for the tiled products: 16 or a multiple of 32 (256)
  --attention BY       own, cublas or cublas-tf32 (own)
  --seed N             of the weights and batches, or of the sample (1)
  --held-out N         batches that the loss is measured on (32)
  --output FILE        NPY: each held-out batch's loss, or the gradient
Training
  --steps N            in all, a checkpoint's included (2000); for kernels, the steps to time (9)
  --until N            stops after this step, to be resumed with --load
  --rate R             the highest learning rate (0.0005)
  --save FILE          a checkpoint
Sampling
  --prompt TEXT        (a line break)
  --length N           bytes (500)
  --temperature T      0 takes the likeliest byte (0.8)
)";

int seedOf(const Options& options) { return options.integer("--seed", 1, 0, 1 << 30); }

Checkpoint startingState(const Options& options) {
  Checkpoint state;
  const char* path = options.text("--load");
  if (path) state = loadCheckpoint(path);
  const auto read = [&](const char* name, int& size) {
    const int given = options.integer(name, size, 1, 4096);
    if (path && given != size)
      Options::refuse(std::string(path) + " was made with " + name + " " + std::to_string(size));
    size = given;
  };
  read("--context", state.sizes.context);
  read("--width", state.sizes.width);
  read("--layers", state.sizes.layers);
  read("--heads", state.sizes.heads);
  if (state.sizes.flaw()) Options::refuse(state.sizes.flaw());
  if (path) return state;
  state.weights = initialWeights(state.sizes, seedOf(options));
  state.momenta.resize(state.weights.size());
  return state;
}

Execution executionOf(const Options& options, const Architecture& sizes) {
  Execution execution{options.integer("--batch", 8, 1, 4096), options.integer("--block", 256, 16, 1024),
                      AttentionBy::OwnKernels};
  if (execution.threads != 16 && execution.threads % 32 != 0)
    Options::refuse("--block must be 16 or a multiple of 32");
  const std::string by = options.text("--attention", "own");
  if (by == "cublas")
    execution.attention = AttentionBy::Cublas;
  else if (by == "cublas-tf32")
    execution.attention = AttentionBy::CublasTf32;
  else if (by != "own")
    Options::refuse("--attention must be own, cublas or cublas-tf32");
  // Kernels index with int, and a grid is at most 65,535 blocks deep.
  const double widestRow = std::max({sizes.heads * sizes.context, 2 * sizes.hiddenWidth(), kVocabulary});
  if (widestRow * execution.batch * sizes.context > 2e9 || execution.batch * sizes.heads > 65535)
    Options::refuse("the batch is too large for this model");
  return execution;
}

void reportLoss(const Options& options, Model& model, const Text& text, int batches) {
  const std::vector<double> losses = heldOutLosses(model, text, batches);
  double loss = 0;
  for (const double each : losses) loss += each / batches;
  if (!std::isfinite(loss)) harness::fail("the held-out loss", "it is not finite");
  if (options.text("--output")) harness::saveColumns(options.text("--output"), {losses});
  std::printf("held-out bits per byte: %.6f\n", loss);
}

void runTraining(const Options& options, Model& model, const Text& text, int firstStep) {
  const Schedule schedule{seedOf(options), options.integer("--steps", 2000, 1, 1 << 30),
                          static_cast<float>(options.number("--rate", 5e-4, 0, 1))};
  const int end = options.integer("--until", schedule.steps, 1, schedule.steps);
  if (end <= firstStep)
    Options::refuse("the checkpoint has taken " + std::to_string(firstStep) +
                    " steps already; raise --steps");
  const char* path = options.text("--save");
  if (path) requireWritable(path);
  std::printf("milliseconds: %.5f\n", train(model, text, schedule, firstStep, end));
  if (path) saveCheckpoint(path, model.state(end));
}

void runSampling(const Options& options, const Checkpoint& state, Execution execution) {
  const std::string prompt = options.text("--prompt", "\n");
  if (prompt.empty()) Options::refuse("--prompt must not be empty");
  const int length = options.integer("--length", 500, 0, 1 << 20);
  const double temperature = options.number("--temperature", 0.8, 0, 100);
  execution.batch = 1;
  Model model(state, execution);
  const std::string text =
      continueText(model, state.sizes.context, prompt, length, temperature, seedOf(options)) + "\n";
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void saveGradient(const char* path, Model& model, const Text& text) {
  model.predict(text.heldOutBatch(0, 1));
  model.differentiate();
  const std::vector<float> gradient = model.gradient();
  harness::saveColumns(path, {std::vector<double>(gradient.begin(), gradient.end())});
  std::printf("bits per byte: %.6f\n", model.bitsPerByte());
}

int main(int argc, char** argv) {
  const Options options(argc, argv, kUsage);
  const std::string command = options.command();
  if (command == "evaluate" || command == "sample")
    options.required("--load");
  else if (command == "gradient")
    options.required("--output");
  else if (command != "train" && command != "kernels")
    Options::refuse("unknown command " + command);
  const Checkpoint state = startingState(options);
  const Execution execution = executionOf(options, state.sizes);
  if (command == "sample") {
    runSampling(options, state, execution);
    return 0;
  }

  const int heldOutBatches = options.integer("--held-out", 32, 1, 1 << 16);
  const Text text(options.text("--text"), state.sizes.context, execution.batch);
  harness::printGpu();
  std::printf("text: %s\ntext bytes: %zu\nparameters: %zu\n", text.name.c_str(), text.size(),
              state.weights.size());
  Model model(state, execution);
  if (command == "gradient") saveGradient(options.text("--output"), model, text);
  if (command == "kernels") printKernelTimes(model, text, options.integer("--steps", 9, 1, 1000));
  if (command == "train") runTraining(options, model, text, state.step);
  if (command == "train" || command == "evaluate") reportLoss(options, model, text, heldOutBatches);
}
