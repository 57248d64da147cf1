// Saves and loads the state of training. A file holds, little-endian: the 8 bytes "BYTE-GPT"; 32-bit integers
// for the version, context, width, layers, heads and steps taken; the weights and then their momenta as floats,
// in the order of Layout; and the CRC-32 of all that.
#pragma once

#include "../../harness/cuda/device.h"
#include "architecture.h"

#include <cerrno>
#include <cstring>
#include <string>

struct Checkpoint {
  Architecture sizes;
  int step = 0;
  std::vector<float> weights, momenta;
};

struct CheckpointHeader {
  char magic[8] = {'B', 'Y', 'T', 'E', '-', 'G', 'P', 'T'};
  std::uint32_t version = 1;
  Architecture sizes;
  std::int32_t step = 0;
};
static_assert(sizeof(CheckpointHeader) == 32, "a change of the header needs a new version");

inline std::uint32_t crc32(const void* data, size_t size, std::uint32_t before) {
  std::uint32_t table[256];
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    table[byte] = byte;
    for (int bit = 0; bit < 8; ++bit) table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
  }
  std::uint32_t crc = ~before;
  for (size_t i = 0; i < size; ++i)
    crc = crc >> 8 ^ table[(crc ^ static_cast<const unsigned char*>(data)[i]) & 0xff];
  return ~crc;
}

inline std::uint32_t checksum(const CheckpointHeader& header, const Checkpoint& state) {
  const size_t bytes = state.weights.size() * sizeof(float);
  return crc32(state.momenta.data(), bytes,
               crc32(state.weights.data(), bytes, crc32(&header, sizeof header, 0)));
}

/// A checkpoint is written beside its place and then renamed, so an older one stays until the new one is whole.
inline std::string draftOf(const std::string& path) { return path + ".draft"; }

[[noreturn]] inline void failToWrite(const std::string& path) {
  const char* why = std::strerror(errno);
  std::remove(draftOf(path).c_str());
  harness::fail(("cannot write " + path).c_str(), why);
}

/// For use before training, so that a wrong path costs no work.
inline void requireWritable(const std::string& path) {
  std::FILE* file = std::fopen(draftOf(path).c_str(), "wb");
  if (!file) failToWrite(path);
  std::fclose(file);
  std::remove(draftOf(path).c_str());
}

inline void saveCheckpoint(const std::string& path, const Checkpoint& state) {
  CheckpointHeader header;
  header.sizes = state.sizes;
  header.step = state.step;
  const std::uint32_t sum = checksum(header, state);
  const size_t count = state.weights.size();
  const std::string draft = draftOf(path);
  std::FILE* file = std::fopen(draft.c_str(), "wb");
  if (!file || std::fwrite(&header, sizeof header, 1, file) != 1 ||
      std::fwrite(state.weights.data(), sizeof(float), count, file) != count ||
      std::fwrite(state.momenta.data(), sizeof(float), count, file) != count ||
      std::fwrite(&sum, sizeof sum, 1, file) != 1 || std::fclose(file) != 0)
    failToWrite(path);
  if (std::rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string why = std::strerror(errno);
  harness::fail(("cannot write " + path).c_str(), (why + "; the checkpoint is in " + draft).c_str());
}

inline Checkpoint loadCheckpoint(const char* path) {
  const auto require = [&](bool holds, const std::string& otherwise) {
    if (!holds) harness::fail((std::string("cannot load ") + path).c_str(), otherwise.c_str());
  };
  std::FILE* file = std::fopen(path, "rb");
  require(file != nullptr, std::strerror(errno));
  const CheckpointHeader current;
  CheckpointHeader header;
  const size_t headerBytes = std::fread(&header, 1, sizeof header, file);
  require(headerBytes >= sizeof header.magic &&
              std::memcmp(header.magic, current.magic, sizeof header.magic) == 0,
          "it is not a checkpoint of this program");
  require(header.version == current.version, "it has version " + std::to_string(header.version) +
                                                 ", and this program reads version " +
                                                 std::to_string(current.version));
  require(headerBytes == sizeof header, "it is cut short");
  require(!header.sizes.flaw() && header.step >= 0, "its header is damaged");

  const size_t count = Layout(header.sizes).count;
  std::uint32_t sum;
  const long expected = sizeof header + 2 * count * sizeof(float) + sizeof sum;
  const long size = std::fseek(file, 0, SEEK_END) == 0 ? std::ftell(file) : -1;
  require(size == expected, (size < expected ? "it is cut short: it has " : "it is too long: it has ") +
                                std::to_string(size) + " bytes, and its model needs " +
                                std::to_string(expected));
  Checkpoint state{header.sizes, header.step, std::vector<float>(count), std::vector<float>(count)};
  require(std::fseek(file, sizeof header, SEEK_SET) == 0 &&
              std::fread(state.weights.data(), sizeof(float), count, file) == count &&
              std::fread(state.momenta.data(), sizeof(float), count, file) == count &&
              std::fread(&sum, sizeof sum, 1, file) == 1,
          "reading it failed");
  std::fclose(file);
  require(sum == checksum(header, state), "it is damaged: its checksum is wrong");
  return state;
}
