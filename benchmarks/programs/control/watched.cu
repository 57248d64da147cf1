// The put, for the study `control`. An option's inputs follow from its number.
//
//   watched price FIRST COUNT SHIFT FILE    saves rows of spot and price, with each spot raised by SHIFT
//   watched time COUNT LAUNCHES             prints the median milliseconds at the best block size
//   watched swap COUNT SWAPS MODEL MODEL    prints how many launches matched each model, and neither
#define main benchmarkMain
#include "../suite/put.cu"
#undef main

#include <approxcc/control.h>
#include <atomic>
#include <thread>

using harness::check;

__device__ float between(float low, float high, unsigned long long bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return low + (high - low) * (bits >> 40) / (1 << 24);
}

__global__ void makeOptions(float4* options, int first, int count, float shift) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned long long seed = 4ull * (first + i);
  if (i < count)
    options[i] = {between(0.701f, 1.299f, seed) + shift, between(0.101f, 1.999f, seed + 1),
                  between(0.0101f, 0.0799f, seed + 2), between(0.101f, 0.599f, seed + 3)};
}

struct Book {
  Book(int first, int count, float shift)
      : count(count), options(harness::allocate<float4>(count)), prices(harness::allocate<float>(count)) {
    makeOptions<<<(count + 255) / 256, 256>>>(options, first, count, shift);
    check(cudaDeviceSynchronize());
  }

  void launch(int threads = 256, cudaStream_t stream = nullptr) const {
    priceAll<<<(count + threads - 1) / threads, threads, 0, stream>>>(options, prices, count);
  }

  std::vector<float> priceOn(cudaStream_t stream) const {
    std::vector<float> copy(count);
    launch(256, stream);
    check(cudaMemcpyAsync(copy.data(), prices, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    return copy;
  }

  int count;
  float4* options;
  float* prices;
};

void savePrices(const Book& book, const char* path) {
  const std::vector<float> prices = book.priceOn(nullptr);
  std::vector<double> spots;
  for (const float4& option : harness::download(book.options, book.count)) spots.push_back(option.x);
  harness::saveColumns(path, {spots, {prices.begin(), prices.end()}});
}

void printTime(const Book& book, int launches) {
  float least = HUGE_VALF;
  for (const int threads : {256, 64, 128, 256})
    least = std::min(least, harness::medianMilliseconds(launches, [&] { book.launch(threads); }));
  harness::printGpu();
  std::printf("milliseconds: %.5f\n", least);
}

void load(const char* model) {
  if (!approxcc::load_model("put", model)) std::exit(1);
}

void swapUnderLaunches(int count, int swaps, char** models) {
  const std::vector<Book> books = {{0, count, 0}, {0, count, 0}, {0, count, 0}, {0, count, 0}};
  std::vector<float> expected[2];
  for (int i = 0; i < 2; ++i) load(models[i]), expected[i] = books[0].priceOn(nullptr);

  std::atomic<int> matches[3] = {}, launches{0};
  std::atomic<bool> isDone{false};
  std::vector<std::thread> threads;
  for (const Book& book : books)
    threads.emplace_back([&] {
      cudaStream_t stream;
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      for (; !isDone; ++launches) {
        const std::vector<float> found = book.priceOn(stream);
        ++matches[found == expected[0] ? 0 : found == expected[1] ? 1 : 2];
      }
    });
  for (int i = 0; i < swaps; ++i) {
    for (const int before = launches; launches == before;) std::this_thread::yield();
    load(models[i % 2]);
  }
  isDone = true;
  for (std::thread& thread : threads) thread.join();
  std::printf("%d %d %d\n", matches[0].load(), matches[1].load(), matches[2].load());
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "price" && argc == 6)
    savePrices(Book(std::atoi(argv[2]), std::atoi(argv[3]), std::atof(argv[4])), argv[5]);
  else if (mode == "time" && argc == 4)
    printTime(Book(0, std::atoi(argv[2]), 0), std::atoi(argv[3]));
  else if (mode == "swap" && argc == 6)
    swapUnderLaunches(std::atoi(argv[2]), std::atoi(argv[3]), argv + 4);
  else
    harness::fail("usage", "see the top of watched.cu");
}
