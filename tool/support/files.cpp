#include "support/files.h"

#include "support/error.h"
#include "support/interruption.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace approxcc {
namespace {

std::error_code writeAndClose(int descriptor, std::string_view contents) {
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << contents;
  stream.close();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

/// Renaming over a device or a pipe would replace it instead of writing to it.
bool isWrittenInPlace(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_other(std::filesystem::status(path, ignored));
}

std::error_code writeInPlace(const Path& path, std::string_view contents) {
  int descriptor = -1;
  if (auto error = llvm::sys::fs::openFileForWrite(path.string(), descriptor)) return error;
  return writeAndClose(descriptor, contents);
}

std::error_code writeAndRename(const Path& path, std::string_view contents) {
  std::error_code error;
  const Path target = std::filesystem::weakly_canonical(path, error);
  if (error) return error;
  if (target.has_parent_path()) std::filesystem::create_directories(target.parent_path(), error);
  if (error) return error;

  // The model is relative to the directory, whose own name may hold the model's wildcard, '%'.
  llvm::SmallString<32> name;
  llvm::sys::fs::createUniquePath(".%%%%%%%%%%%%%%%%.tmp", name, /*MakeAbsolute=*/false);
  const Path beside = target.parent_path() / name.c_str();
  error = writeInPlace(beside, contents);
  if (!error) std::filesystem::rename(beside, target, error);
  std::error_code ignored;
  if (error) std::filesystem::remove(beside, ignored);
  return error;
}

} // namespace

std::string readFile(const Path& path) {
  auto buffer =
      llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer) fail("cannot read {0}: {1}", path.string(), buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void writeFile(const Path& path, std::string_view contents) {
  const std::error_code error =
      isWrittenInPlace(path) ? writeInPlace(path, contents) : writeAndRename(path, contents);
  if (error) fail("cannot write {0}: {1}", path.string(), error.message());
}

Path realPath(const Path& path) {
  std::error_code error;
  const Path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  return error ? std::filesystem::absolute(path).lexically_normal() : real;
}

bool isWithin(const Path& path, const Path& folder) {
  const Path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool isPresent(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool isRegularFile(const Path& path) { return llvm::sys::fs::is_regular_file(path.native()); }

bool isDirectory(const Path& path) { return llvm::sys::fs::is_directory(path.native()); }

std::optional<FileTime> dateOf(const Path& path) {
  std::error_code missing;
  const FileTime date = std::filesystem::last_write_time(path, missing);
  return missing ? std::nullopt : std::optional(date);
}

void removeIfPresent(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

bool isSameFile(const Path& one, const Path& other) {
  std::error_code ignored;
  return std::filesystem::equivalent(one, other, ignored);
}

Path displayPath(const Path& path) {
  const Path real = realPath(path);
  const Path relative = real.lexically_relative(std::filesystem::current_path());
  return relative.empty() || *relative.begin() == ".." ? real : relative;
}

std::set<Path> filesIn(const Path& folder, std::string_view prefix) {
  std::set<Path> files;
  std::error_code ignored;
  for (const Path& file : std::filesystem::directory_iterator(folder, ignored))
    if (file.filename().string().starts_with(prefix)) files.insert(file);
  return files;
}

TemporaryDirectory::TemporaryDirectory(Path parent) {
  if (llvm::SmallString<128> system; parent.empty()) {
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, system);
    parent = system.c_str();
  }
  std::string name = std::filesystem::absolute(parent / "approxcc-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr)
    fail("cannot create a temporary directory in {0}: {1}", parent.string(), std::strerror(errno));
  directory = name;
  interruption::watch(directory.c_str());
}

TemporaryDirectory::~TemporaryDirectory() {
  removeIfPresent(directory);
  interruption::forget(directory.c_str());
}

} // namespace approxcc
