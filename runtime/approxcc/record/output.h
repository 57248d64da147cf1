// The files that a profiled process writes. Plain C++14.
#ifndef APPROXCC_RECORD_OUTPUT_H
#define APPROXCC_RECORD_OUTPUT_H

#include "layout.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace recording {

/// Makes an empty file in the profile's folder. Returns null outside a profile.
inline std::FILE* createFile(const char* prefix) {
  const char* folder = std::getenv(kFolderVariable);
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

/// Appends the batch for a host copy of one shard.
inline void appendBatch(std::vector<Word>& words, Word key, const Word* shard, const Geometry& geometry) {
  if (shard[0] == 0) return;
  const ShardLayout layout{inputsOf(key), widthOf(key)};
  std::vector<Word> rows;
  const auto takeFull = [&](unsigned offset, unsigned slots) {
    Word taken = 0;
    for (const Word* slot = shard + offset; slots > 0; --slots, slot += 1 + layout.width) {
      if (slot[0] != kFull) continue;
      rows.insert(rows.end(), slot + 1, slot + 1 + layout.width);
      ++taken;
    }
    return taken;
  };
  const Batch batch{key, shard[0], takeFull(layout.extremeSlot(0), 2 * layout.inputs),
                    takeFull(layout.sampleSlot(0), layout.capacity(geometry))};
  words.insert(words.end(), {batch.key, batch.calls, batch.extremeRows, batch.sampledRows});
  words.insert(words.end(), rows.begin(), rows.end());
}

} // namespace recording
} // namespace approxcc
#pragma GCC visibility pop

#endif
