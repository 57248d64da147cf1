#include "support/hash.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

namespace approxcc {

std::string shortHash(std::string_view bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<8>(llvm::arrayRefFromStringRef(bytes)), /*LowerCase=*/true);
}

} // namespace approxcc
