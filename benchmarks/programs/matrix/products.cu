// Runs each product, and checks it against fp64.
//   --time    also times the launch as it is written, which approxcc tiles, and one through a pointer, which stays exact
//   --repeat  launches each often enough for the tuner to time it warm
//   --small   takes sizes for the simulator
#include "../../harness/cuda/each.h"
#include "../../harness/cuda/launch.h"
#include "../../harness/cuda/replay.h"
#include "kernels.cuh"

#include <cmath>
#include <random>
#include <set>
#include <string>

namespace {

using harness::blocksFor;
using Kernel = void(const float*, const float*, float*, int, int, int);

/// Enough to know the error within a few percent.
constexpr int kCheckedOutputs = 20000;

std::set<std::string> flags;
std::mt19937 engine(1);
cudaStream_t stream;

std::vector<float> normal(int count) {
  std::normal_distribution<float> draw;
  std::vector<float> values(count);
  for (float& value : values) value = draw(engine);
  return values;
}

/// The kernel's three integers are `m`, `n` and `k`.
struct Product {
  const char* name;
  int batches, m, n, k;
  int rows, terms;
  std::vector<float> a, b;

  dim3 grid() const { return dim3(blocksFor(n, 32), blocksFor(rows, 8), batches); }
  dim3 block() const { return dim3(32, 8); }

  template <class Launch, class Reference> void run(Kernel* exact, Launch launch, Reference reference) const {
    const int outputs = batches * rows * n;
    const float *left = harness::upload(a), *right = harness::upload(b);
    float* const out = harness::allocate<float>(outputs);
    for (int i = 0; i < (flags.count("--repeat") != 0 ? 200 : 1); ++i) launch(left, right, out);
    const std::vector<float> result = harness::download(out, outputs);
    double errors = 0, norm = 0;
    std::vector<double> wanted;
    std::vector<float> found;
    for (int i = 0; i < kCheckedOutputs; ++i) {
      const int at = engine() % outputs;
      const double expected = reference(at / n / rows, at / n % rows, at % n);
      errors += std::pow(result[at] - expected, 2), norm += expected * expected;
      wanted.push_back(expected), found.push_back(result[at]);
    }
    if (!std::all_of(result.begin(), result.end(), [](float value) { return std::isfinite(value); }))
      harness::fail(name, "an output was not written");
    std::printf("%s %dx%dx%dx%d %.3e %.3e", name, batches, rows, n, terms, std::sqrt(errors / norm),
                harness::eachError(wanted, found));
    if (flags.count("--time") != 0) {
      const int calls = flags.count("--small") != 0 ? 1 : 20, replays = flags.count("--small") != 0 ? 1 : 21;
      const auto original = [&] { exact<<<grid(), block(), 0, stream>>>(left, right, out, m, n, k); };
      original();
      std::printf(" %.2f", 1000 * replayedMilliseconds(stream, calls, replays, original));
      std::printf(" %.2f",
                  1000 * replayedMilliseconds(stream, calls, replays, [&] { launch(left, right, out); }));
    }
    std::printf("\n");
  }

  double dot(int leftStart, int leftStep, int rightStart) const {
    double sum = 0;
    for (int i = 0; i < k; ++i) sum += double{a[leftStart + i * leftStep]} * b[rightStart + i * n];
    return sum;
  }
};

Product matrices(const char* name, int batches, int m, int n, int k) {
  if (flags.count("--small") != 0) batches = std::min(batches, 2), m /= 8, n /= 8, k /= 8;
  return {name, batches, m, n, k, m, k, normal(batches * m * k), normal(batches * k * n)};
}

void runMatrices() {
  const Product p = matrices("gemm", 1, 1000, 777, 333);
  p.run(
      gemm, [&](auto a, auto b, auto c) { gemm<<<p.grid(), p.block(), 0, stream>>>(a, b, c, p.m, p.n, p.k); },
      [&](int, int row, int col) { return p.dot(row * p.k, 1, col); });
  const Product t = matrices("transposed", 1, 1000, 777, 333);
  t.run(
      transposed,
      [&](auto a, auto b, auto c) { transposed<<<t.grid(), t.block(), 0, stream>>>(a, b, c, t.m, t.n, t.k); },
      [&](int, int row, int col) { return t.dot(row, t.m, col); });
  const Product s = matrices("batched", 32, 256, 256, 256);
  s.run(
      batched,
      [&](auto a, auto b, auto c) { batched<<<s.grid(), s.block(), 0, stream>>>(a, b, c, s.m, s.n, s.k); },
      [&](int z, int row, int col) { return s.dot((z * s.m + row) * s.k, 1, z * s.k * s.n + col); });
}

void runConvolution() {
  const bool isSmall = flags.count("--small") != 0;
  const int images = isSmall ? 2 : 16, side = isSmall ? 7 : 28, channels = isSmall ? 8 : 64,
            filters = isSmall ? 32 : 128;
  const Product p{"convolution",
                  images,
                  side,
                  filters,
                  channels,
                  side * side,
                  9 * channels,
                  normal(images * side * side * channels),
                  normal(9 * channels * filters)};
  const auto reference = [&](int image, int pixel, int f) {
    double sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int y = pixel / side + tap / 3 - 1, x = pixel % side + tap % 3 - 1;
      if (y >= 0 && y < side && x >= 0 && x < side)
        sum += p.dot(((image * side + y) * side + x) * channels, 1, tap * channels * filters + f);
    }
    return sum;
  };
  p.run(
      convolution,
      [&](auto a, auto b, auto c) {
        convolution<<<p.grid(), p.block(), 0, stream>>>(a, b, c, p.m, p.n, p.k);
      },
      reference);
}

} // namespace

int main(int count, char** words) {
  flags.insert(words + 1, words + count);
  harness::check(cudaStreamCreate(&stream));
  harness::printGpu();
  runMatrices();
  runConvolution();
}
