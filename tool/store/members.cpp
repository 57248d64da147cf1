#include "store/members.h"

#include "model/digits.h"
#include "support/error.h"

#include <cmath>
#include <limits>
#include <utility>

namespace approxcc::members {

std::string readText(const llvm::json::Object& object, llvm::StringRef member) {
  const auto value = object.getString(member);
  if (!value) fail("'{0}' is not a string", member);
  return value->str();
}

bool readFlag(const llvm::json::Object& object, llvm::StringRef member) {
  const auto value = object.getBoolean(member);
  if (!value) fail("'{0}' is not true or false", member);
  return *value;
}

const llvm::json::Array& readList(const llvm::json::Object& object, llvm::StringRef member) {
  const llvm::json::Array* list = object.getArray(member);
  if (list == nullptr) fail("'{0}' is not a list", member);
  return *list;
}

double readAmount(const llvm::json::Object& object, llvm::StringRef member) {
  const auto value = readOptionalAmount(object, member);
  if (!value) fail("'{0}' is missing", member);
  return *value;
}

std::optional<double> readOptionalAmount(const llvm::json::Object& object, llvm::StringRef member) {
  const llvm::json::Value* value = object.get(member);
  if (value == nullptr || value->getAsNull()) return std::nullopt;
  return asAmount(*value, member);
}

double asAmount(const llvm::json::Value& value, llvm::StringRef member) {
  if (value.getAsString() == "inf") return std::numeric_limits<double>::infinity();
  const double number = value.getAsNumber().value_or(-1);
  if (number < 0) fail("'{0}' is not a number of 0 or more", member);
  return number;
}

std::size_t asIndex(const llvm::json::Value* value, llvm::StringRef member, std::size_t count) {
  const std::int64_t index = value != nullptr ? value->getAsInteger().value_or(-1) : -1;
  if (index < 0 || std::cmp_greater_equal(index, count))
    fail("'{0}' is not an index below {1}", member, count);
  return static_cast<std::size_t>(index);
}

const llvm::json::Object& asObject(const llvm::json::Value& value, llvm::StringRef member) {
  const llvm::json::Object* object = value.getAsObject();
  if (object == nullptr) fail("'{0}' holds something that is not an object", member);
  return *object;
}

std::string asUnicode(const std::string& bytes) {
  return llvm::json::isUTF8(bytes) ? bytes : llvm::json::fixUTF8(bytes);
}

void writeText(llvm::json::OStream& stream, llvm::StringRef member, const std::string& value) {
  stream.attribute(member, asUnicode(value));
}

void writeAmount(llvm::json::OStream& stream, double value) {
  if (std::isfinite(value))
    stream.rawValue(shortestDigits(value));
  else
    stream.value("inf");
}

void writeAmount(llvm::json::OStream& stream, llvm::StringRef member, std::optional<double> value) {
  stream.attributeBegin(member);
  if (value)
    writeAmount(stream, *value);
  else
    stream.value(nullptr);
  stream.attributeEnd();
}

} // namespace approxcc::members
