// Runs a region on the CPU, as protocol/sampler.h describes.
// Calls run in worker processes, so that this one can name the inputs of a call that crashes or never ends.
// It is compiled with every region, and uses only C headers to keep that quick.
#include <approxcc/host/hosted_region.h>
#include <approxcc/protocol/sampler.h>

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using approxcc::host::kFailedCallStatus;
using approxcc::recording::kUnwrittenBits;

constexpr int kMaxWorkers = 16;
constexpr size_t kMaxBatch = 256;
constexpr size_t kNoRow = SIZE_MAX;
constexpr int kSecondsForACall = 4;
constexpr int kTicksASecond = 4;
constexpr int kStuckStatus = 113;

/// Lies in memory that all workers share.
struct Job {
  const double* inputs;
  double* outputs;
  size_t rowCount;
  size_t batchSize;
  size_t nextRow;
  struct alignas(64) {
    volatile size_t row;
  } workers[kMaxWorkers];
};

[[noreturn]] void fail(const char* action, const char* object) {
  fprintf(stderr, "cannot %s %s: %s\n", action, object, strerror(errno));
  exit(1);
}

void* sharedMemory(size_t size) {
  void* memory = mmap(nullptr, size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail("allocate", "the rows");
  return memory;
}

void dieWith(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
}

volatile size_t* currentRow;

/// Counts ticks rather than time, so that a suspended or starved process is not taken for a stuck one.
void watch(int) {
  static size_t watchedRow = kNoRow;
  static int ticks = 0;
  ticks = *currentRow == watchedRow ? ticks + 1 : 0;
  watchedRow = *currentRow;
  if (ticks == kSecondsForACall * kTicksASecond) _exit(kStuckStatus);
}

void startWatchdog() {
  signal(SIGALRM, watch);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const timeval tick = {0, 1000000 / kTicksASecond};
  const itimerval timer = {tick, tick};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

[[noreturn]] void work(Job& job, int worker) {
  currentRow = &job.workers[worker].row;
  startWatchdog();
  for (size_t row;
       (row = __atomic_fetch_add(&job.nextRow, job.batchSize, __ATOMIC_RELAXED)) < job.rowCount;) {
    for (const size_t end = row + job.batchSize; row < end && row < job.rowCount; ++row) {
      *currentRow = row;
      double* outputs = job.outputs + row * approxcc_region.outputCount;
      for (unsigned i = 0; i < approxcc_region.outputCount; ++i)
        memcpy(outputs + i, &kUnwrittenBits, sizeof(double));
      approxcc_region.call(job.inputs + row * approxcc_region.inputCount, outputs);
    }
  }
  *currentRow = kNoRow;
  _exit(0);
}

/// With the fewest digits that give the value back, as a float if it is one.
void printValue(double value) {
  char digits[32];
  const bool isFloat = static_cast<float>(value) == value;
  for (int precision = 6; precision <= 17; ++precision) {
    snprintf(digits, sizeof digits, "%.*g", precision, value);
    if (isFloat ? strtof(digits, nullptr) == value : strtod(digits, nullptr) == value) break;
  }
  fputs(digits, stderr);
}

void reportFailure(const double* inputs, int status) {
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGILL)
    fputs("a call trapped, as it does when a cast or a shift leaves the range of its integer,", stderr);
  else if (WIFSIGNALED(status))
    fprintf(stderr, "a call crashed (%s)", strsignal(WTERMSIG(status)));
  else if (WEXITSTATUS(status) == kStuckStatus)
    fprintf(stderr, "a call did not end within %d seconds", kSecondsForACall);
  else
    fputs("a call ended the program", stderr);
  for (unsigned i = 0; i < approxcc_region.inputCount; ++i) {
    fprintf(stderr, "%s %s = ", i == 0 ? " with" : ",", approxcc_region.inputNames[i]);
    printValue(inputs[i]);
  }
  fputc('\n', stderr);
}

int workerCount(size_t rowCount) {
  cpu_set_t cores;
  size_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  if (count > kMaxWorkers) count = kMaxWorkers;
  return static_cast<int>(count < rowCount ? count : rowCount);
}

/// Batches are taken in order, and those under way are finished, so the first bad row is the one reported.
bool awaitWorkers(Job& job, const pid_t* workers, int count) {
  size_t badRow = kNoRow;
  int badStatus = 0;
  int status = 0;
  for (pid_t ended; (ended = wait(&status)) > 0;) {
    for (int i = 0; i < count; ++i) {
      if (workers[i] != ended || job.workers[i].row >= badRow) continue;
      badRow = job.workers[i].row;
      badStatus = status;
      __atomic_store_n(&job.nextRow, job.rowCount, __ATOMIC_RELAXED);
    }
  }
  if (badRow != kNoRow) reportFailure(job.inputs + badRow * approxcc_region.inputCount, badStatus);
  return badRow == kNoRow;
}

bool runCalls(Job& job) {
  const int count = workerCount(job.rowCount);
  job.batchSize = 1 + job.rowCount / (kMaxWorkers * kMaxBatch);
  if (job.batchSize > kMaxBatch) job.batchSize = kMaxBatch;
  const pid_t self = getpid();
  pid_t workers[kMaxWorkers];
  for (int i = 0; i < count; ++i) {
    workers[i] = fork();
    if (workers[i] < 0) fail("start", "a worker");
    if (workers[i] > 0) continue;
    dieWith(self);
    work(job, i);
  }
  return awaitWorkers(job, workers, count);
}

void readInputs(Job& job, const char* path) {
  FILE* file = fopen(path, "rb");
  struct stat facts;
  if (file == nullptr || fstat(fileno(file), &facts) != 0) fail("read", path);
  const size_t size = facts.st_size;
  const size_t rowSize = approxcc_region.inputCount * sizeof(double);
  void* inputs = sharedMemory(size);
  errno = EINVAL;
  if (size % rowSize != 0 || fread(inputs, 1, size, file) != size) fail("read whole rows from", path);
  fclose(file);
  mprotect(inputs, size, PROT_READ);
  job.inputs = static_cast<const double*>(inputs);
  job.rowCount = size / rowSize;
}

} // namespace

int main(int argumentCount, char** arguments) {
  if (argumentCount != 3) {
    fprintf(stderr, "usage: %s INPUTS OUTPUTS\n", arguments[0]);
    return 2;
  }
  dieWith(getppid());
  signal(SIGCHLD, SIG_DFL);
  const rlimit noCore = {0, 0};
  setrlimit(RLIMIT_CORE, &noCore);

  Job& job = *static_cast<Job*>(sharedMemory(sizeof(Job)));
  readInputs(job, arguments[1]);
  const size_t size = job.rowCount * approxcc_region.outputCount * sizeof(double);
  job.outputs = static_cast<double*>(sharedMemory(size));
  if (!runCalls(job)) return kFailedCallStatus;
  FILE* file = fopen(arguments[2], "wb");
  if (file == nullptr || fwrite(job.outputs, 1, size, file) != size || fclose(file) != 0)
    fail("write", arguments[2]);
  return 0;
}
