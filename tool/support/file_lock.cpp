#include "support/file_lock.h"

#include "support/error.h"

#include <llvm/Support/Errno.h>

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace approxcc {

// LLVM's locks are fcntl's, which belong to the process and so do not keep threads apart.
FileLock::FileLock(const Path& path, void (*beforeWaiting)()) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) fail("cannot create {0}: {1}", path.string(), llvm::sys::StrError());
  if (beforeWaiting != nullptr && ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    beforeWaiting();
  // Some cluster file systems have no locks. Work is then repeated, but files are still replaced whole.
  llvm::sys::RetryAfterSignal(-1, ::flock, descriptor, LOCK_EX);
}

FileLock::~FileLock() { ::close(descriptor); }

} // namespace approxcc
