#include "formats/readers.h"
#include "support/error.h"
#include "support/unicode.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <array>

namespace approxcc {
namespace {

constexpr std::uintmax_t kMaxGigabytes = 4;
constexpr const char* kRawTypes = "f16, f32, f64, i8, i16, i32, i64, u8, u16, u32 and u64";

struct OtherFormat {
  llvm::StringLiteral start;
  const char* name;
};

constexpr std::array<OtherFormat, 9> kOtherFormats = {{
    {"\xff\xd8\xff", "a JPEG image"},
    {"GIF8", "a GIF image"},
    {llvm::StringLiteral::withInnerNUL("II*\0"), "a TIFF image"},
    {"v/1\1", "an OpenEXR image"},
    {"RIFF", "a WAV, AVI or WebP file"},
    {"\x89HDF", "an HDF5 file"},
    {"PAR1", "a Parquet file"},
    {"PK\3\4", "a ZIP archive, as .npz, .pt and .xlsx files are"},
    {"\x1f\x8b\x08", "compressed with gzip"},
}};

bool isNetpbm(llvm::StringRef bytes) {
  if (bytes.size() < 3 || bytes[0] != 'P' || !llvm::StringRef("2356").contains(bytes[1])) return false;
  // A text may start with a label such as `P2 0.5`.
  const llvm::StringRef width = bytes.drop_front(2).ltrim().take_until(llvm::isSpace);
  return llvm::isSpace(bytes[2]) && (width.starts_with("#") || llvm::all_of(width, llvm::isDigit));
}

ProgramOutput parse(llvm::StringRef bytes, llvm::StringRef extension, llvm::StringRef rawType) {
  if (auto output = parseRaw(bytes, rawType.empty() ? extension.substr(1) : rawType))
    return std::move(*output);
  if (bytes.starts_with("\x93NUMPY") || extension == ".npy") return parseNpy(bytes);
  if (bytes.starts_with("\x89PNG") || extension == ".png") return parsePng(bytes);
  if (isNetpbm(bytes) || extension == ".pgm" || extension == ".ppm") return parseNetpbm(bytes);
  for (const auto& [start, name] : kOtherFormats)
    if (bytes.starts_with(start))
      fail("it is {0}; write text, CSV, NPY, raw floats, PNG or PGM, or judge it with --quality", name);
  if (extension == ".bmp" || extension == ".pfm")
    fail("this image format is not read; write PNG, PGM or NPY, or judge it with --quality");
  // A few raw numbers can look like text by chance.
  if (extension != ".bin" && extension != ".raw")
    if (auto output = parseText(bytes)) return std::move(*output);
  if (extension == ".csv" || extension == ".tsv" || extension == ".txt")
    fail("it holds bytes that are not text; {0}", kUnmarkedUtf16);
  fail("nothing names the type of its numbers; add --output-type f32, or another of {0}; {1}", kRawTypes,
       kUnmarkedUtf16);
}

ProgramOutput parseNamed(llvm::StringRef bytes, const std::string& name, llvm::StringRef extension,
                         llvm::StringRef rawType) {
  if (bytes.empty()) fail("{0} is empty", name);
  ProgramOutput output;
  try {
    output = parse(bytes, extension, rawType);
  } catch (const Error& error) {
    fail("cannot read {0}: {1}", name, error.what());
  }
  if (output.values.empty()) fail("{0} holds no number", name);
  output.name = name;
  return output;
}

} // namespace

std::size_t valueCount(std::span<const std::size_t> sizes) {
  std::size_t count = 1;
  for (const std::size_t size : sizes) count = llvm::SaturatingMultiply(count, size);
  if (count > kMaxOutputValues) fail("it has more than {0:N} numbers, which is the limit", kMaxOutputValues);
  return count;
}

ProgramOutput readOutput(const Path& path, const std::string& rawType) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found)
    fail("the run did not write {0}", path.string());
  // Reading a pipe or a device might never end.
  if (!error && !std::filesystem::is_regular_file(status))
    fail("{0} is not a regular file; for the standard output, write '-'", path.string());
  if (const std::uintmax_t size = std::filesystem::file_size(path, error);
      !error && size > kMaxGigabytes << 30)
    fail("{0} is larger than {1} GiB, which is the limit; judge it with --quality", path.string(),
         kMaxGigabytes);
  return parseNamed(readFile(path), path.string(), llvm::StringRef(path.extension().native()).lower(),
                    rawType);
}

ProgramOutput parseStandardOutput(std::string_view bytes, const std::string& rawType) {
  return parseNamed(bytes, "the standard output", "", rawType);
}

void checkRawType(const std::string& rawType) {
  if (!parseRaw("", rawType)) fail("'{0}' is not one of {1}", rawType, kRawTypes);
}

} // namespace approxcc
