#include "store/region_file.h"

#include "store/matrix_json.h"
#include "store/members.h"
#include "store/migration.h"
#include "support/error.h"

#include <llvm/Support/JSON.h>

namespace approxcc {
namespace {

using members::asUnicode;
using members::readText;

void readVariant(const llvm::json::Value& json, const Path& storeParent, RegionFile& file) {
  const llvm::json::Object* object = json.getAsObject();
  if (object == nullptr) fail("a variant is not an object");
  const std::string fingerprint = readText(*object, "fingerprint");
  if (file.variants.contains(fingerprint)) fail("it has two variants with the fingerprint {0}", fingerprint);
  const llvm::json::Value* matrix = object->get("matrix");
  file.variants[fingerprint] = {.signature = readText(*object, "signature"),
                                .forced = object->getBoolean("forced").value_or(false),
                                .fit = matrix ? Fit() : readFit(*object)};
  if (matrix) file.variants[fingerprint].matrix = readMatrixFit(members::asObject(*matrix, "matrix"));
  if (const llvm::json::Value* tuned = object->get("tuned"))
    file.variants[fingerprint].tuned = readTunedChoice(members::asObject(*tuned, "tuned"), storeParent);
}

void writeVariant(llvm::json::OStream& stream, const std::string& fingerprint, const Variant& variant,
                  const Path& storeParent) {
  stream.object([&] {
    stream.attribute("fingerprint", fingerprint);
    stream.attribute("signature", asUnicode(variant.signature));
    stream.attribute("forced", variant.forced);
    if (variant.tuned)
      stream.attributeObject("tuned", [&] { writeTunedChoice(stream, *variant.tuned, storeParent); });
    if (variant.matrix)
      stream.attributeObject("matrix", [&] { writeMatrixFit(stream, *variant.matrix); });
    else
      writeFit(stream, variant.fit);
  });
}

} // namespace

RegionFile parseRegionFile(const std::string& contents, const Path& storeParent) {
  if (contents.starts_with("<<<<<<<") || llvm::StringRef(contents).contains("\n<<<<<<<"))
    fail("it holds an unresolved merge conflict");
  const llvm::json::Object object = readVersionedObject(contents, kRegionFileVersion);
  RegionFile file{.source = readText(object, "source"), .region = readText(object, "region"), .variants = {}};
  const llvm::json::Array* variants = object.getArray("variants");
  if (variants == nullptr) fail("'variants' is not a list");
  for (const llvm::json::Value& variant : *variants) readVariant(variant, storeParent, file);
  if (object.getInteger("version") == 1)
    for (auto& [fingerprint, variant] : file.variants) migrateFromVersion1(variant);
  return file;
}

std::string printRegionFile(const RegionFile& file, const Path& storeParent) {
  std::string contents;
  llvm::raw_string_ostream out(contents);
  llvm::json::OStream stream(out, /*IndentSize=*/2);
  stream.object([&] {
    stream.attribute("version", kRegionFileVersion);
    stream.attribute("source", asUnicode(file.source));
    stream.attribute("region", asUnicode(file.region));
    stream.attributeArray("variants", [&] {
      for (const auto& [fingerprint, variant] : file.variants)
        writeVariant(stream, fingerprint, variant, storeParent);
    });
  });
  out << '\n';
  return contents;
}

} // namespace approxcc
