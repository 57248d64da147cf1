// The folder through which a profiled or timed process reports to approxcc. Plain C++14.
#ifndef APPROXCC_RUN_FOLDER_H
#define APPROXCC_RUN_FOLDER_H

#include "protocol/recording.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace recording {

/// Null unless approxcc runs the program.
inline const char* runFolder() { return std::getenv(kFolderVariable); }

/// Makes an empty file there. Null if there is no folder.
inline std::FILE* createFile(const char* prefix) {
  const char* folder = runFolder();
  if (folder == nullptr) return nullptr;
  std::string path = std::string(folder) + "/" + prefix + "XXXXXX";
  const int descriptor = ::mkstemp(&path[0]);
  if (descriptor >= 0) return ::fdopen(descriptor, "wb");
  std::perror(("approxcc: cannot write to " + std::string(folder)).c_str());
  return nullptr;
}

inline void writeText(const char* prefix, const std::string& content) {
  std::FILE* file = createFile(prefix);
  if (file == nullptr) return;
  std::fputs(content.c_str(), file);
  std::fclose(file);
}

} // namespace recording
} // namespace approxcc
#pragma GCC visibility pop

#endif
