#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace approxcc {

using Path = std::filesystem::path;

std::string readFile(const Path& path);

/// Writes beside `path` and renames, so that a kill or a full disk leaves the old file or the new one.
/// Creates the directories above `path`.
void writeFile(const Path& path, std::string_view contents);

/// Absolute, and without links. The file need not exist.
Path realPath(const Path& path);

/// By their names alone. A folder is within itself.
bool isWithin(const Path& path, const Path& folder);

/// A fresh directory, removed with its contents on destruction.
class TemporaryDirectory {
public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  [[nodiscard]] const Path& path() const { return directory; }

private:
  Path directory;
};

} // namespace approxcc
