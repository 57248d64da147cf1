// Convolution layers of a residual network: 3×3 by Winograd's F(4×4, 3×3), and 1×1 as one product.
#include "../../harness/cuda/replay.h"
#include "convolution.cuh"
#include "reference.cuh"

#ifdef HALVES
#include "halves.cuh"
using Variant = HalfConvolution;
#else
using Variant = Convolution;
#endif

constexpr const char* kUsage = R"(usage: winograd COMMAND [OPTION VALUE]...

  run      runs each layer, for a profile or the tuner
  check    compares each layer, and its cuBLAS variant, with a direct convolution in fp64
  measure  does the same with a TF32 variant too, and times all three

  --layers LIST    3x3 (the default), 1x1, or a list such as 3x3-64-128-relu,1x1-128-512
  --batch N        images (64)
  --side N         pixels across an image (14)
  --seed N         of the inputs and weights (1)
  --calls N        of each layer, in a run or in one timed graph (20)
  --replays N      of each timed graph (11)
  --tolerance E    the largest l2 error that passes (0.005)
  --output FILE    NPY: run saves every 13th pixel's outputs, and the others each layer's l2 and each errors
)";

constexpr double kTf32Tolerance = 0.01;

/// Appends every 13th pixel: that reaches each place in an image and a tile, and keeps the file small.
void sampleOutput(const Layer& layer, std::vector<double>& sample) {
  const int channels = layer.shape.outChannels;
  const std::vector<float> output = harness::download(layer.output, layer.shape.outputs());
  for (int pixel = 0; pixel < layer.shape.pixels(); pixel += 13)
    sample.insert(sample.end(), output.begin() + pixel * channels, output.begin() + (pixel + 1) * channels);
}

std::vector<double> run(const std::vector<Layer>& layers, cudaStream_t stream, int calls) {
  std::vector<double> sample;
  for (const Layer& layer : layers) {
    const Variant convolution(layer, stream);
    for (int call = 0; call < calls; ++call) convolution.run();
    harness::check(cudaGetLastError());
    sampleOutput(layer, sample);
  }
  return sample;
}

/// Prints each layer's figures and returns the columns of l2 and each errors. With no replays, nothing is timed.
std::vector<std::vector<double>> compare(const std::vector<Layer>& layers, cudaStream_t stream,
                                         double tolerance, int calls, int replays) {
  const harness::Blas blas(stream);
  std::vector<double> errors, eachErrors;
  float total = 0;
  for (const Layer& layer : layers) {
    const Variant convolution(layer, stream);
    const Reference reference(layer);
    const auto report = [&](const std::string& variant, double allowed, auto whole, auto product) {
      convolution.forget();
      whole();
      double error = reference.checkedError(variant, allowed);
      float milliseconds = 0;
      if (replays > 0) {
        convolution.forget();
        milliseconds = replayedMilliseconds(stream, calls, replays, whole);
        error = std::max(error, reference.checkedError(variant + ", as timed", allowed));
        std::printf("%s milliseconds: %.5f\n%s product milliseconds: %.5f\n", variant.c_str(), milliseconds,
                    variant.c_str(), replayedMilliseconds(stream, calls, replays, product));
      }
      std::printf("%s error: %.3e\n", variant.c_str(), error);
      return std::make_pair(error, milliseconds);
    };
    const std::string name = layer.shape.name();
    const auto own = report(name, tolerance, [&] { convolution.run(); }, [&] { convolution.multiply(); });
    eachErrors.push_back(reference.eachError());
    const auto reportCublas = [&](const char* variant, double allowed, cublasComputeType_t arithmetic) {
      report(
          name + variant, allowed, [&] { convolution.run(blas, arithmetic); },
          [&] { convolution.multiply(blas, arithmetic); });
    };
    reportCublas(" cublas", tolerance, CUBLAS_COMPUTE_32F);
    if (replays > 0) reportCublas(" cublas-tf32", kTf32Tolerance, CUBLAS_COMPUTE_32F_FAST_TF32);
    errors.push_back(own.first);
    total += own.second;
  }
  if (replays > 0) std::printf("milliseconds: %.5f\n", total);
  return {errors, eachErrors};
}

int main(int argc, char** argv) {
  const harness::Options options(argc, argv, kUsage);
  const std::string command = options.command();
  if (command != "run" && command != "check" && command != "measure")
    harness::Options::refuse("unknown command " + command);
  const int batch = options.integer("--batch", 64, 1, 4096), side = options.integer("--side", 14, 1, 512);
  const std::vector<Shape> shapes = parseShapes(options.text("--layers", "3x3"), batch, side);
  const int calls = options.integer("--calls", 20, 1, 10000),
            replays = options.integer("--replays", 11, 1, 1000);
  const double tolerance = options.number("--tolerance", 0.005, 0, 1);
  harness::Bits random(options.integer("--seed", 1, 0, 1 << 30));

  harness::printGpu();
  cudaStream_t stream;
  harness::check(cudaStreamCreate(&stream));
  std::vector<Layer> layers;
  for (const Shape& shape : shapes) layers.emplace_back(shape, random);
  const std::vector<std::vector<double>> results =
      command == "run" ? std::vector<std::vector<double>>{run(layers, stream, calls)}
                       : compare(layers, stream, tolerance, calls, command == "measure" ? replays : 0);
  if (options.text("--output")) harness::saveColumns(options.text("--output"), results);
}
