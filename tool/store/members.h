#pragma once

#include <llvm/Support/JSON.h>

#include <optional>
#include <string>

// Members of the JSON objects in the store. The readers throw Error, naming the member.
namespace approxcc::members {

std::string readText(const llvm::json::Object& object, llvm::StringRef member);
bool readFlag(const llvm::json::Object& object, llvm::StringRef member);
const llvm::json::Array& readList(const llvm::json::Object& object, llvm::StringRef member);

/// Never negative. It may be infinite.
double readAmount(const llvm::json::Object& object, llvm::StringRef member);
std::optional<double> readOptionalAmount(const llvm::json::Object& object, llvm::StringRef member);

/// `value` is the member itself or one of its elements.
double asAmount(const llvm::json::Value& value, llvm::StringRef member);
std::size_t asIndex(const llvm::json::Value* value, llvm::StringRef member, std::size_t count);
const llvm::json::Object& asObject(const llvm::json::Value& value, llvm::StringRef member);

/// A path need not be UTF-8, but JSON must be.
std::string asUnicode(const std::string& bytes);
void writeText(llvm::json::OStream& stream, llvm::StringRef member, const std::string& value);

/// With the fewest digits that name the number. JSON has no infinity, so that is the string "inf".
void writeAmount(llvm::json::OStream& stream, double value);
void writeAmount(llvm::json::OStream& stream, llvm::StringRef member, std::optional<double> value);

} // namespace approxcc::members
