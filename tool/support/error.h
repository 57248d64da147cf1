#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/FormatVariadic.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace approxcc {

/// A failure whose message is written for the user: it names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A wrong command line, which ends with status 2.
class UsageError : public Error {
public:
  using Error::Error;
};

/// `llvm::formatv` as a string.
template <class... Args> std::string text(const char* pattern, Args&&... args) {
  return llvm::formatv(pattern, std::forward<Args>(args)...).str();
}

template <class... Args> [[noreturn]] void fail(const char* pattern, Args&&... args) {
  throw Error(text(pattern, std::forward<Args>(args)...));
}

/// The value, or an Error that reads "context: what LLVM said".
template <class Value> Value unwrap(llvm::Expected<Value> value, llvm::StringRef context) {
  if (!value) fail("{0}: {1}", context, llvm::toString(value.takeError()));
  return std::move(*value);
}

} // namespace approxcc
