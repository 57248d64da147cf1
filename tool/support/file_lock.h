#pragma once

#include "support/files.h"

namespace approxcc {

/// Waits until no other process or thread holds the lock. The kernel frees it when its holder is killed.
class FileLock {
public:
  /// Creates the file, and throws Error if that fails.
  explicit FileLock(const Path& path, void (*beforeWaiting)() = nullptr);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

private:
  int descriptor = -1;
};

} // namespace approxcc
