#include "formats/readers.h"
#include "support/error.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <png.h>

#include <csetjmp>
#include <cstring>

namespace approxcc {
namespace {

/// Both formats put the high byte of a 16-bit sample first.
std::vector<double> samplesIn(llvm::StringRef bytes, std::size_t count, bool areWide) {
  const unsigned char* data = bytes.bytes_begin();
  std::vector<double> samples(count);
  for (std::size_t i = 0; i < count; ++i)
    samples[i] = areWide ? (256 * data[2 * i]) + data[(2 * i) + 1] : data[i];
  return samples;
}

std::vector<std::string> channelNames(std::size_t count) {
  std::vector<std::string> names = {"grey"};
  if (count > 2) names = {"red", "green", "blue"};
  if (count > names.size()) names.emplace_back("alpha");
  return names;
}

/// libpng's simplified interface would correct the gamma, and so change the numbers that the program wrote.
class PngReader {
public:
  explicit PngReader(llvm::StringRef bytes)
      : rest(bytes), png(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, onError, onWarning)),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, onRead);
  }
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  ProgramOutput read() {
    const std::size_t fileSize = rest.size();
    guarded([&] { png_read_info(png, info); });
    const std::size_t height = png_get_image_height(png, info);
    constexpr std::size_t kBestCompression = 1032;
    if (height * png_get_rowbytes(png, info) > kBestCompression * fileSize) fail("it is cut short");
    guarded([&] {
      png_set_expand(png);
      png_set_interlace_handling(png);
      png_read_update_info(png, info);
    });
    const bool isWide = png_get_bit_depth(png, info) == 16;
    ProgramOutput image{.shape = {height, png_get_image_width(png, info), png_get_channels(png, info)},
                        .peak = isWide ? 65535.0 : 255.0,
                        .parts = channelNames(png_get_channels(png, info))};
    const std::size_t count = valueCount(image.shape);
    const std::size_t rowSize = png_get_rowbytes(png, info);
    std::vector<png_byte> pixels(height * rowSize);
    std::vector<png_bytep> rows(height);
    for (std::size_t row = 0; row < height; ++row) rows[row] = &pixels[row * rowSize];
    guarded([&] {
      png_read_image(png, rows.data());
      png_read_end(png, nullptr);
    });
    image.values = samplesIn(llvm::toStringRef(pixels), count, isWide);
    return image;
  }

private:
  /// libpng reports an error by `longjmp`, so `calls` must create nothing that has a destructor.
  void guarded(llvm::function_ref<void()> calls) {
    if (setjmp(png_jmpbuf(png)) != 0) throw Error(problem); // NOLINT(modernize-avoid-setjmp-longjmp)
    calls();
  }

  static void onError(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->problem = message;
    png_longjmp(png, 1);
  }

  static void onWarning(png_structp, png_const_charp) {}

  static void onRead(png_structp png, png_bytep destination, std::size_t count) {
    llvm::StringRef& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest;
    if (count > rest.size()) png_error(png, "it is cut short");
    std::memcpy(destination, rest.data(), count);
    rest = rest.drop_front(count);
  }

  llvm::StringRef rest;
  std::string problem;
  png_structp png;
  png_infop info;
};

std::size_t takeWholeNumber(llvm::StringRef& rest) {
  for (rest = rest.ltrim(); rest.starts_with("#");) rest = rest.substr(rest.find_first_of("\r\n")).ltrim();
  if (rest.empty()) fail("it is cut short");
  std::size_t number = 0;
  if (rest.consumeInteger(10, number))
    fail("it has something other than a whole number where PGM and PPM need one");
  return number;
}

} // namespace

ProgramOutput parsePng(llvm::StringRef bytes) { return PngReader(bytes).read(); }

ProgramOutput parseNetpbm(llvm::StringRef bytes) {
  const llvm::StringRef kind = bytes.take_front(2);
  if (kind != "P2" && kind != "P3" && kind != "P5" && kind != "P6") fail("it is not a PGM or PPM image");
  llvm::StringRef rest = bytes.drop_front(2);
  const std::size_t width = takeWholeNumber(rest);
  ProgramOutput image{.shape = {takeWholeNumber(rest), width, kind == "P3" || kind == "P6" ? 3U : 1U}};
  image.parts = channelNames(image.shape.back());
  image.peak = static_cast<double>(takeWholeNumber(rest));
  if (image.peak < 1 || image.peak > 65535) fail("its white, {0:F0}, is not from 1 to 65535", image.peak);
  const std::size_t count = valueCount(image.shape);

  if (kind == "P2" || kind == "P3") {
    while (image.values.size() < count) image.values.push_back(static_cast<double>(takeWholeNumber(rest)));
  } else {
    const bool isWide = image.peak > 255;
    const std::size_t size = count * (isWide ? 2 : 1);
    // One blank ends the header. A writer in text mode on Windows makes it two.
    rest = rest.substr(rest.starts_with("\r\n") && rest.size() == size + 2 ? 2 : 1);
    if (rest.size() < size) fail("it is cut short: it has {0} of its image's {1} bytes", rest.size(), size);
    image.values = samplesIn(rest, count, isWide);
    rest = rest.drop_front(size);
  }
  if (!rest.trim().empty()) fail("it has {0} bytes after its image; write one image a file", rest.size());
  return image;
}

} // namespace approxcc
