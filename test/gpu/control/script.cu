// Takes a file of calls, a file for its launches' answers, and then steps to run in order.
#include "kernels.cuh"

#include <approxcc/control.h>
#include <atomic>
#include <cstring>
#include <functional>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(result));
  std::_Exit(1);
}

class Job {
public:
  Job(const Call* first, int count) : count(count) {
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaMalloc(&calls, count * sizeof(Call)));
    check(cudaMalloc(&answers, count * sizeof(Answer)));
    check(cudaMemcpyAsync(calls, first, count * sizeof(Call), cudaMemcpyHostToDevice, stream));
    check(cudaMemsetAsync(answers, 0, count * sizeof(Answer), stream));
    check(cudaStreamSynchronize(stream));
  }

  void launchBlend() const { blendAll<<<(count + 127) / 128, 128, 0, stream>>>(calls, answers, count); }

  void launch() const {
    launchBlend();
    splitAll<<<(count + 127) / 128, 128, 0, stream>>>(calls, answers, count);
  }

  std::string fetch() const {
    std::string bytes(count * sizeof(Answer), 0);
    check(cudaGetLastError());
    check(cudaMemcpyAsync(&bytes[0], answers, bytes.size(), cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    return bytes;
  }

  cudaStream_t stream = nullptr;

private:
  int count;
  Call* calls = nullptr;
  Answer* answers = nullptr;
};

/// Prints how many launches matched the first model, the second, and neither.
void swapUnderLaunches(const std::vector<Call>& calls, int count, const std::string (&models)[2], int swaps) {
  std::string expected[2];
  const Job reference(calls.data(), count);
  for (int i = 0; i < 2; ++i) {
    approxcc::load_model("blend", models[i]);
    reference.launchBlend();
    expected[i] = reference.fetch();
  }
  std::atomic<int> matches[3] = {}, launches{0};
  std::atomic<bool> isDone{false};
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([&] {
      for (const Job job(calls.data(), count); !isDone; ++launches) {
        job.launchBlend();
        const std::string found = job.fetch();
        ++matches[found == expected[0] ? 0 : found == expected[1] ? 1 : 2];
      }
    });
  for (int i = 0; i < swaps; ++i) {
    for (const int before = launches; launches == before;) std::this_thread::yield();
    approxcc::load_model("blend", models[i % 2]);
    if (i % 8 == 0) approxcc::stats("blend");
  }
  isDone = true;
  for (std::thread& thread : threads) thread.join();
  std::printf("%d %d %d\n", matches[0].load(), matches[1].load(), matches[2].load());
}

/// A kernel that runs until a later launch ends it.
class Persistent {
public:
  Persistent() {
    for (cudaStream_t& stream : streams) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaMalloc(&flag, sizeof *flag));
    // Loading a kernel would wait for the running one.
    release();
    check(cudaMemsetAsync(flag, 0, sizeof *flag, streams[0]));
    check(cudaStreamSynchronize(streams[0]));
    waitUntilSet<<<1, 1, 0, streams[0]>>>(flag);
  }

  void release() const {
    setFlag<<<1, 1, 0, streams[1]>>>(flag);
    check(cudaDeviceSynchronize());
  }

private:
  cudaStream_t streams[2] = {};
  int* flag = nullptr;
};

int main(int argc, char** argv) {
  std::vector<Call> calls;
  std::FILE* input = std::fopen(argv[1], "rb");
  for (Call call; std::fread(&call, sizeof call, 1, input) == 1;) calls.push_back(call);

  int position = 3;
  const auto word = [&] { return std::string(argv[position++]); };
  const auto number = [&] { return std::atof(argv[position++]); };
  const auto newJob = [&] {
    const int first = static_cast<int>(number());
    return Job(&calls[first], static_cast<int>(number()));
  };
  const auto change = [&](std::function<bool(const std::string&, std::string*)> make) {
    std::string why;
    const bool isMade = make(word(), &why);
    std::puts(isMade ? "done" : why.c_str());
  };

  std::vector<Job> jobs;
  std::string answers;
  const auto fetchAll = [&] {
    for (const Job& job : jobs) answers += job.fetch();
    jobs.clear();
  };
  std::vector<Job> captured;
  std::vector<Persistent> persistent;
  cudaGraphExec_t replay = nullptr;

  const std::map<std::string, std::function<void()>> steps = {
      {"launch", [&] { jobs.push_back(newJob()), jobs.back().launch(); }},
      {"mix", [&] { change([&](auto name, auto why) { return approxcc::set_mix(name, number(), why); }); }},
      {"audit",
       [&] { change([&](auto name, auto why) { return approxcc::set_audit(name, number(), why); }); }},
      {"load", [&] { change([&](auto name, auto why) { return approxcc::load_model(name, word(), why); }); }},
      {"forget", [&] { change([&](auto name, auto why) { return approxcc::reset_stats(name, why); }); }},
      {"stats",
       [&] {
         const approxcc::Statistics found = approxcc::stats(word());
         std::printf("%llu %llu %llu\n", found.calls.network, found.calls.exact(), found.calls.audited);
       }},
      {"device", [&] { check(cudaSetDevice(static_cast<int>(number()))); }},
      {"which",
       [&] {
         int device = -1;
         check(cudaGetDevice(&device));
         std::printf("%d\n", device);
       }},
      {"persist", [&] { persistent.emplace_back(); }},
      {"again", [&] { jobs.back().launchBlend(); }},
      {"release", [&] { persistent.back().release(); }},
      {"reset", [&] { fetchAll(), check(cudaDeviceReset()); }},
      {"fork",
       [&] {
         std::fflush(stdout);
         int status = 0;
         if (fork() != 0) wait(&status), std::exit(status != 0);
       }},
      {"capture",
       [&] {
         captured.push_back(newJob());
         check(cudaStreamBeginCapture(captured.back().stream, cudaStreamCaptureModeGlobal));
         captured.back().launch();
       }},
      {"end",
       [&] {
         cudaGraph_t graph = nullptr;
         check(cudaStreamEndCapture(captured.back().stream, &graph));
         check(cudaGraphInstantiate(&replay, graph));
       }},
  // As from a file that approxcc did not rewrite.
#undef cudaGraphLaunch
      {"replay",
       [&] { check(cudaGraphLaunch(replay, captured.back().stream)), answers += captured.back().fetch(); }},
      {"swaps",
       [&] {
         const int count = static_cast<int>(number());
         const std::string models[] = {word(), word()};
         swapUnderLaunches(calls, count, models, static_cast<int>(number()));
       }},
  };
  while (position < argc) steps.at(word())();
  fetchAll();
  std::FILE* output = std::fopen(argv[2], "wb");
  std::fwrite(answers.data(), 1, answers.size(), output);
  return std::fclose(output);
}
