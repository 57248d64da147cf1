// What the APPROXCC_* variables ask of a program. Plain C++14.
#ifndef APPROXCC_CONTROL_ENVIRONMENT_H
#define APPROXCC_CONTROL_ENVIRONMENT_H

#include "../protocol/control.h"
#include "../registry/process_id.h"
#include "shares.h"

#include <cstdio>

namespace approxcc {
namespace control {

inline void warn(const std::string& message) {
  std::fprintf(stderr, "approxcc: warning: %s\n", message.c_str());
}

inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

inline std::string hostName() {
  char name[256] = "";
  std::FILE* file = std::fopen("/proc/sys/kernel/hostname", "re");
  if (file == nullptr) return "localhost";
  const bool isRead = std::fscanf(file, "%255s", name) == 1;
  std::fclose(file);
  return isRead ? name : "localhost";
}

class Environment {
public:
  /// Only a program that has controlled regions reads it.
  void load() {
    const bool isMixValid = loadShares(kMixVariable, mix);
    if (!loadShares(kAuditVariable, audit) || !isMixValid) {
      mix = {{kAnyRegion, 0}};
      audit.clear();
    }
    pattern = variable(kStatisticsVariable);
    // The program may change its directory before it exits.
    char* start = ::realpath(".", nullptr);
    if (start != nullptr && pattern.compare(0, 1, "/") != 0) directory = std::string(start) + "/";
    std::free(start);
  }

  bool savesStatistics() const { return !pattern.empty(); }
  bool countsCalls() const { return savesStatistics() || !audit.empty(); }

  /// For this process, which may have been forked since `load`.
  std::string statisticsPath() const {
    std::string path = directory;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      const std::string pair = pattern.substr(i, 2);
      if (pair == kProcessField || pair == kHostField) {
        path += pair == kProcessField ? std::to_string(registry::processId()) : hostName();
        ++i;
      } else {
        path += pattern[i];
      }
    }
    return path;
  }

  Shares mix;
  Shares audit;

private:
  static bool loadShares(const char* name, Shares& shares) {
    const std::string list = variable(name);
    const std::string problem = list.empty() ? "" : parseShares(list, shares);
    if (!problem.empty())
      warn(std::string("every region runs exactly, because ") + name + " is malformed: " + problem +
           "; write 0.5, or NAME=0.5,OTHER=1");
    return problem.empty();
  }

  std::string pattern;
  std::string directory;
};

} // namespace control
} // namespace approxcc

#endif
