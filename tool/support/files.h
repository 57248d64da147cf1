#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace approxcc {

using Path = std::filesystem::path;
using FileTime = std::filesystem::file_time_type;

std::string readFile(const Path& path);

/// Writes beside `path` and renames, so that a kill or a full disk leaves the old file or the new one.
/// Creates the directories above `path`.
void writeFile(const Path& path, std::string_view contents);

/// Absolute, and without links. The file need not exist.
Path realPath(const Path& path);

/// By their names alone. A folder is within itself.
bool isWithin(const Path& path, const Path& folder);

// These are false where the system cannot tell.
bool isPresent(const Path& path);
bool isRegularFile(const Path& path);
bool isDirectory(const Path& path);
bool isSameFile(const Path& one, const Path& other);

/// Unset if it is missing.
std::optional<FileTime> dateOf(const Path& path);

/// With all that it holds, as far as that is possible.
void removeIfPresent(const Path& path);

/// From the working directory if it lies under it, else absolute.
Path displayPath(const Path& path);

/// Those whose names start with `prefix`. A missing folder has none.
std::set<Path> filesIn(const Path& folder, std::string_view prefix = "");

/// A fresh directory, removed with its contents on destruction.
class TemporaryDirectory {
public:
  /// In the system's place for them, unless `parent` is given.
  explicit TemporaryDirectory(Path parent = {});
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  [[nodiscard]] const Path& path() const { return directory; }

private:
  Path directory;
};

} // namespace approxcc
