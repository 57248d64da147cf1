#include "samples/user_file.h"

#include "formats/csv_reader.h"
#include "formats/npy_reader.h"
#include "samples/extremes.h"
#include "samples/random.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace approxcc {
namespace {

/// What a fit is given at most.
constexpr std::size_t kMaxKeptRows = 1 << 20;
constexpr std::size_t kMaxKeptCells = 1 << 25;

void streamRows(const Path& path, const Request& request, const RowSink& sink) {
  std::error_code error;
  if (isDirectory(path)) fail("this is a directory");
  if (const std::uintmax_t size = std::filesystem::file_size(path, error);
      !error && size > kMaxFileGigabytes << 30)
    fail("it is larger than {0} GiB, which is the limit", kMaxFileGigabytes);
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw Error(std::strerror(errno));
  if (stream.peek() == kNpyFirstByte)
    readNpyRows(stream, readNpyHeader(stream), request, sink);
  else
    readCsvRows(stream, request, sink);
}

void readUserFile(const Path& path, const Request& request, const RowSink& sink) {
  bool hasRows = false;
  bool isInSink = false;
  try {
    streamRows(path, request, [&](Row row) {
      hasRows = isInSink = true;
      sink(row);
      isInSink = false;
    });
  } catch (const Error& error) {
    if (isInSink) throw;
    fail("{0}: {1}", path.string(), error.what());
  }
  if (!hasRows) fail("{0}: there are no rows of values", path.string());
}

} // namespace

void readUserInputs(const Path& path, const Region& region, const RowSink& sink) {
  readUserFile(path,
               {.names = inputColumns(region),
                .inputCount = region.inputs.size(),
                .unreadOutputs = region.outputs.size()},
               sink);
}

Samples readUserSamples(const Path& path, const Region& region) {
  const Request request{.names = sampleColumns(region), .inputCount = region.inputs.size()};
  const std::size_t width = std::max<std::size_t>(request.names.size(), 1);
  const std::size_t capacity = std::min(kMaxKeptRows, kMaxKeptCells / width);
  std::vector<double> reservoir;
  ExtremeRows extremes(region.inputs.size());
  Random random(0);
  std::size_t seen = 0;
  readUserFile(path, request, [&](Row row) {
    extremes.consider(row);
    if (++seen <= capacity)
      reservoir.insert(reservoir.end(), row.begin(), row.end());
    else if (const std::size_t slot = random.below(seen); slot < capacity)
      std::ranges::copy(row, &reservoir[slot * width]);
  });

  Samples samples{.table = Table(request.names)};
  if (seen > capacity) extremes.appendTo(samples.table);
  samples.boundaryRows = samples.table.rowCount();
  for (std::size_t i = 0; i < reservoir.size(); i += width)
    samples.table.append(Row(reservoir).subspan(i, width));
  return samples;
}

} // namespace approxcc
