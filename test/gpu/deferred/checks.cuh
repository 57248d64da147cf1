// Inputs of which a share is out of range, and a check of results against the host's square roots.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void require(bool holds, const char* what, int line) {
  if (holds) return;
  std::printf("line %d: %s\n", line, what);
  std::exit(1);
}
#define REQUIRE(...) require(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define CUDA(call) REQUIRE((call) == cudaSuccess)

template <class Real> struct Array {
  explicit Array(const std::vector<Real>& values) : size(values.size()) {
    CUDA(cudaMalloc(&data, size * sizeof(Real)));
    CUDA(cudaMemcpy(data, values.data(), size * sizeof(Real), cudaMemcpyHostToDevice));
    CUDA(cudaStreamSynchronize(nullptr));
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }

  std::vector<Real> values() const {
    std::vector<Real> result(size);
    CUDA(cudaMemcpy(result.data(), data, size * sizeof(Real), cudaMemcpyDeviceToHost));
    return result;
  }

  Real* data;
  size_t size;
};

template <class Real = float> struct Calls {
  /// Untouched, so that a store past the end shows.
  static constexpr int kMargin = 40;

  Calls(int count, double outside)
      : count(count), inputs(draw(count, outside)), in(inputs), out(std::vector<Real>(count + kMargin)) {}

  /// `out` must hold `times` each root: exactly where the input is out of range, and elsewhere within the budget.
  void check(int line, double times = 1) const { check(line, out.values(), times); }

  void check(int line, const std::vector<Real>& results, double times) const {
    CUDA(cudaGetLastError());
    int inside = 0, approximated = 0;
    for (int i = 0; i < count; ++i) {
      const double error = std::fabs(results[i] / (times * std::sqrt(inputs[i])) - 1);
      require(error <= (inputs[i] <= 2 ? 0.02 : 1e-5), "a result is wrong", line);
      inside += inputs[i] <= 2, approximated += error > 1e-5;
    }
    // One call out of range makes all of its item's calls exact.
    require(inside < 100 || inside < count / 2 || approximated > inside / 4,
            "too few calls were approximated", line);
    for (size_t i = count; i < results.size(); ++i)
      require(results[i] == 0, "a store went past the end", line);
  }

  static std::vector<Real> draw(int count, double outside) {
    unsigned long long state = static_cast<unsigned long long>(count);
    const auto next = [&] {
      return ((state = state * 6364136223846793005 + 1442695040888963407) >> 40) / 16777216.0;
    };
    std::vector<Real> values(count);
    for (Real& value : values) value = static_cast<Real>(next() < outside ? 3 + next() : 1 + next());
    return values;
  }

  int count;
  std::vector<Real> inputs;
  Array<Real> in, out;
};

inline int blocksFor(int count, int threads) { return (count + threads - 1) / threads; }
