#include "support/crash_barrier.h"

#include "support/error.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace approxcc {
namespace {

constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

/// Carries an exception's message from the child to its parent.
class SharedText {
public:
  SharedText() : bytes(::mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
    if (bytes == MAP_FAILED) fail("cannot map memory: {0}", llvm::sys::StrError());
  }
  ~SharedText() { ::munmap(bytes, kSize); }
  SharedText(const SharedText&) = delete;
  SharedText& operator=(const SharedText&) = delete;

  void set(const char* message) const { std::strncpy(static_cast<char*>(bytes), message, kSize - 1); }
  [[nodiscard]] std::string get() const { return static_cast<const char*>(bytes); }

private:
  static constexpr std::size_t kSize = 4096;
  void* bytes;
};

[[noreturn]] void runChild(const std::function<int()>& work, const SharedText& failure) {
  ::prctl(PR_SET_PDEATHSIG, SIGTERM); // Lets it end its own children, and remove its files.
  int status = 1;
  try {
    status = work();
  } catch (const std::exception& error) {
    failure.set(error.what());
  }
  llvm::outs().flush();
  ::_exit(status);
}

} // namespace

int runBehindCrashBarrier(const std::function<int()>& work) {
  const SharedText failure;
  llvm::outs().flush();
  const pid_t child = ::fork();
  if (child < 0) fail("cannot start a process: {0}", llvm::sys::StrError());
  if (child == 0) runChild(work, failure);

  int status = 0;
  if (llvm::sys::RetryAfterSignal(-1, ::waitpid, child, &status, 0) < 0)
    fail("cannot wait for a process: {0}", llvm::sys::StrError());
  if (!failure.get().empty()) throw Error(failure.get());
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  if (std::ranges::count(kCrashSignals, WTERMSIG(status)) != 0)
    fail("approxcc crashed ({0})", ::strsignal(WTERMSIG(status)));
  return 128 + WTERMSIG(status);
}

} // namespace approxcc
