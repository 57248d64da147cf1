// The input is a user's CSV or NPY file, for a region with the inputs `x` and `v[1]` and the output `y`.
#include "expect.h"
#include "formats/csv_reader.h"
#include "formats/npy_reader.h"
#include "support/error.h"

#include <sstream>

namespace approxcc {
namespace {

void readRows(const std::string& contents, const Request& request) {
  std::size_t rows = 0;
  const auto sink = [&](Row row) {
    expect(row.size() == request.names.size(), "a row has the requested columns");
    expect(++rows <= contents.size(), "rows come from the file");
  };
  std::istringstream stream(contents);
  try {
    if (stream.peek() == kNpyFirstByte) {
      const NpyHeader header = readNpyHeader(stream);
      readNpyRows(stream, header, request, sink);
      expect(rows == header.rowCount, "an array is read whole");
    } else {
      readCsvRows(stream, request, sink);
    }
  } catch (const Error& error) {
    expect(!llvm::StringRef(error.what()).contains('\n'), "an error is one line");
  }
}

} // namespace
} // namespace approxcc

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string contents(data, data + size);
  approxcc::readRows(contents, {.names = {"x", "v[1]", "y"}, .inputCount = 2});
  approxcc::readRows(contents, {.names = {"x"}, .inputCount = 1, .unreadOutputs = 2});
  return 0;
}
