// The training text, and the batches that are cut from it.
#pragma once

#include "../../harness/cuda/bits.h"
#include "../../harness/cuda/device.h"

#include <glob.h>

#include <cerrno>
#include <cstring>
#include <string>

inline void appendFile(const std::string& path, std::string& text) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  std::FILE* file = std::fopen(path.c_str(), "rb");
  char piece[1 << 16];
  for (size_t size; file && (size = std::fread(piece, 1, sizeof piece, file)) > 0;) {
    if (text.size() + size > kMostBytes) harness::fail(path.c_str(), "the text is larger than 1 GiB");
    text.append(piece, size);
  }
  if (!file || std::ferror(file)) {
    const char* why = std::strerror(errno);
    harness::fail(("cannot read " + path).c_str(), why);
  }
  std::fclose(file);
}

/// In the order of their names.
inline std::vector<std::string> filesLike(const std::string& pattern) {
  glob_t found;
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// The top-level modules of the system's Python, about 5 MB: 2,000 steps see them less than twice.
inline std::string defaultTextPattern() {
  for (const char* pattern : {"/usr/lib*/python3*/os.py", "/usr/local/lib*/python3*/os.py"}) {
    const std::vector<std::string> found = filesLike(pattern);
    if (!found.empty()) return found.back().substr(0, found.back().rfind('/')) + "/*.py";
  }
  harness::fail("no default text", "Python's library is not under /usr; name a file with --text");
}

/// `context + 1` bytes of each sequence, in the order [position][sequence].
using Batch = std::vector<unsigned char>;

/// Its last tenth is held out.
class Text {
public:
  /// `path` is null for the default text.
  Text(const char* path, int context, int batch)
      : name(path ? path : defaultTextPattern()), window(context + 1), sequences(batch) {
    for (const std::string& file : path ? std::vector<std::string>{name} : filesLike(name))
      appendFile(file, bytes);
    heldOutStart = bytes.size() - bytes.size() / 10;
    if (bytes.size() - heldOutStart >= window) return;
    harness::fail(name.c_str(), ("it has " + std::to_string(bytes.size()) +
                                 " bytes, and this context needs " + std::to_string(10 * window))
                                    .c_str());
  }

  /// It depends only on the seed and the step, so a resumed run gets the batches that it would have got.
  Batch trainingBatch(int seed, int step) const {
    harness::Bits random(harness::Bits(seed).next() + step);
    return cut([&](size_t) { return random.next() % (heldOutStart - window + 1); });
  }

  /// One of `count` batches, whose windows are spread evenly over the held-out part.
  Batch heldOutBatch(int index, int count) const {
    const size_t room = bytes.size() - heldOutStart - window,
                 gaps = std::max<size_t>(count * sequences - 1, 1);
    return cut([&](size_t sequence) { return heldOutStart + room * (index * sequences + sequence) / gaps; });
  }

  size_t size() const { return bytes.size(); }

  const std::string name;

private:
  template <class Start> Batch cut(Start startOf) const {
    Batch batch(window * sequences);
    for (size_t sequence = 0; sequence < sequences; ++sequence) {
      const size_t start = startOf(sequence);
      for (size_t position = 0; position < window; ++position)
        batch[position * sequences + sequence] = bytes[start + position];
    }
    return batch;
  }

  std::string bytes;
  size_t window, sequences, heldOutStart;
};
