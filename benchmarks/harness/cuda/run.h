// The host side that the suite's programs share. Each takes these options:
//
//   --calls N       the calls in a launch (default 2^25); the inputs repeat after 2^18
//   --seed N        of the inputs (default 1)
//   --launches N    launches this often, without looking for the best block size or timing the memory floor
//   --inputs FILE   saves the distinct inputs, a call to a row, as NPY
//   --output FILE   saves their results, from the end of the launch
#pragma once

#include "bits.h"
#include "device.h"

#include <cstdint>
#include <cstring>

namespace harness {

class Random {
public:
  explicit Random(std::uint64_t seed) : bits(seed) {}

  double preciselyBetween(double low, double high) { return low + (high - low) * bits.uniform(); }
  float between(double low, double high) { return preciselyBetween(low, high); }

private:
  Bits bits;
};

class Run {
public:
  /// `ownOption` is one more option that the program reads.
  Run(int argc, char** argv, const char* ownOption = "") : words(argv + 1, argv + argc) {
    for (size_t i = 0; i < words.size(); i += 2) {
      bool isKnown = false;
      for (const char* name : {"--calls", "--seed", "--launches", "--inputs", "--output", ownOption})
        isKnown |= std::strcmp(words[i], name) == 0;
      if (!isKnown || i + 1 == words.size()) fail("unknown option, or no value", words[i]);
    }
    calls = static_cast<int>(number("--calls", 1 << 25, 1, 1 << 30));
    distinct = std::min(calls, 1 << 18);
    random = Random(static_cast<std::uint64_t>(number("--seed", 1, 0, 1e15)));
  }

  const char* option(const char* name) const {
    for (size_t i = words.size(); i > 0; i -= 2)
      if (std::strcmp(words[i - 2], name) == 0) return words[i - 1];
    return nullptr;
  }

  double number(const char* name, double absent, double least, double most) const {
    const char* text = option(name);
    if (!text) return absent;
    char* end;
    const double value = std::strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most)) fail("not a valid value of", name);
    return value;
  }

  /// An item for each call, on the device. Its members are all of type `Number`.
  template <class Number = float, class Draw> auto input(Draw draw) {
    std::vector<decltype(draw(random))> items(distinct);
    for (auto& item : items) item = draw(random);
    if (option("--inputs")) addColumns<Number>(inputs, items);
    bytesRead += sizeof items[0];
    return repeat(items, calls);
  }

  /// The pixels of the PGM file `--image`, from 0 to 1, as often as make up the calls.
  const float* frames(int& width, int& height) {
    const char* path = option("--image");
    std::FILE* file = path ? std::fopen(path, "rb") : nullptr;
    int white = 0;
    if (!file || std::fscanf(file, "P5 %5d %5d %3d%*c", &width, &height, &white) != 3 || white != 255 ||
        std::min(width, height) < 4 || std::max(width, height) > 1 << 14)
      fail("--image", "it must name an 8-bit binary PGM file with no comments, of 4 to 16384 pixels a side");
    distinct = width * height;
    calls = std::max(calls / distinct, 1) * distinct;
    std::vector<float> pixels(distinct);
    for (float& pixel : pixels) pixel = std::fgetc(file) / 255.f;
    if (std::feof(file)) fail("the image is cut short", path);
    std::fclose(file);
    if (option("--inputs")) addColumns<float>(inputs, pixels);
    bytesRead += sizeof(float);
    return repeat(pixels, calls);
  }

  int blocks(int threads) const { return (calls + threads - 1) / threads; }

  /// Times `launch(threads a block)`, which fills `results`, then prints the figures and saves the files.
  template <class Number = float, class Item, class Launch> void measure(const Item* results, Launch launch) {
    const int launches = static_cast<int>(number("--launches", 7, 1, 1e6));
    const bool isPlain = option("--launches") != nullptr;
    const int threads = isPlain ? 256 : fastestBlock(launch);
    const float milliseconds = medianMilliseconds(launches, [&] { launch(threads); });
    printGpu();
    std::printf("calls: %d\nthreads: %d\nmilliseconds: %.5f\n", calls, threads, milliseconds);
    if (!isPlain)
      std::printf("floor milliseconds: %.5f\n", floorMilliseconds(calls, bytesRead, sizeof(Item), launches));

    if (option("--inputs")) saveColumns(option("--inputs"), inputs);
    if (!option("--output")) return;
    Columns outputs;
    addColumns<Number>(outputs, download(results + (calls / distinct - 1) * distinct, distinct));
    saveColumns(option("--output"), outputs);
  }

  int calls = 0;

private:
  using Columns = std::vector<std::vector<double>>;

  template <class Number, class Item>
  static void addColumns(Columns& columns, const std::vector<Item>& items) {
    for (size_t offset = 0; offset < sizeof(Item); offset += sizeof(Number)) {
      columns.emplace_back();
      for (const Item& item : items) {
        Number value;
        std::memcpy(&value, reinterpret_cast<const char*>(&item) + offset, sizeof value);
        columns.back().push_back(value);
      }
    }
  }

  /// Each build gets the size of block that suits it. This also warms the GPU up.
  template <class Launch> static int fastestBlock(Launch launch) {
    constexpr float kMillisecondsEach = 20;
    launch(256);
    const float once = medianMilliseconds(1, [&] { launch(256); });
    const int launches = static_cast<int>(std::min(std::max(kMillisecondsEach / once, 1.f), 25.f));
    int best = 0;
    float least = 0;
    for (const int threads : {64, 128, 256, 384}) {
      const float time = medianMilliseconds(launches, [&] { launch(threads); });
      if (best == 0 || time < least) best = threads, least = time;
    }
    return best;
  }

  std::vector<const char*> words;
  Random random{0};
  Columns inputs;
  int distinct = 0;
  int bytesRead = 0;
};

} // namespace harness
