#include "support/unicode.h"

#include "support/error.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

namespace approxcc {

bool hasUtf16Mark(llvm::StringRef bytes) { return llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}); }

std::string fromUtf16(llvm::StringRef bytes) {
  std::string decoded;
  if (!llvm::convertUTF16ToUTF8String(llvm::ArrayRef(bytes.data(), bytes.size()), decoded))
    fail("it starts as UTF-16 does, but is cut short or damaged");
  return decoded;
}

} // namespace approxcc
