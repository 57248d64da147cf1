#include "analysis/effects/effects.h"

#include <llvm/ADT/StringSet.h>

namespace approxcc {
namespace {

constexpr llvm::StringRef kArithmetic =
    "abs add and bfe bfi bfind bmsk brev clz cnot copysign cos cvt cvta div dp2a dp4a ex2 fma fns isspacep "
    "lg2 lop3 mad mad24 max min mov mul mul24 neg not or popc prmt rcp rem rsqrt sad selp set setp shf shl "
    "shr sin slct sqrt sub szext tanh testp vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 "
    "vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4 xor";

/// Opcodes with their suffixes, directives, registers and numbers, and each `;` and `@`. Comments are left out.
std::vector<llvm::StringRef> wordsOf(llvm::StringRef ptx) {
  const auto isInWord = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("_$%.:").contains(c); };
  std::vector<llvm::StringRef> words;
  while (!ptx.empty()) {
    if (ptx.starts_with("//") || ptx.starts_with("/*")) {
      ptx = ptx.drop_front(2).split(ptx[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    const std::size_t size = std::max<std::size_t>(ptx.take_while(isInWord).size(), 1);
    if (isInWord(ptx.front()) || ptx.front() == ';' || ptx.front() == '@')
      words.push_back(ptx.take_front(size));
    ptx = ptx.drop_front(size);
  }
  return words;
}

} // namespace

/// Each instruction is on a list, and names only operands, numbers and registers that the same statement declares. So
/// it reads no special register, and nothing that another statement has left in a register or in the carry flag.
bool isArithmetic(llvm::StringRef ptx) {
  constexpr llvm::StringRef kDigits = "0123456789";
  llvm::StringSet<> registers = {"WARP_SZ", "_"};
  llvm::StringRef opcode;
  bool hasCarry = false, isPredicate = false;
  for (const llvm::StringRef word : wordsOf(ptx)) {
    const llvm::StringRef stem = word.take_front(word.find('.', 1));
    if (word == ";") {
      hasCarry |= std::exchange(opcode, "").contains(".cc");
    } else if (word == "@") {
      isPredicate = true;
    } else if (!std::exchange(isPredicate, false) && opcode.empty()) {
      opcode = word;
      if (stem != ".reg" && !llvm::is_contained(llvm::split(kArithmetic, ' '), stem) &&
          !(hasCarry && llvm::is_contained({"addc", "subc", "madc"}, stem)))
        return false;
    } else if (opcode.starts_with(".reg")) {
      registers.insert(stem);
    } else {
      const bool isOperandOrNumber =
          stem.drop_front(stem.starts_with("%") ? 1 : 0).find_first_of(kDigits) == 0;
      // `.reg .b32 r<2>` declares r0 and r1.
      if (!isOperandOrNumber && !registers.contains(stem) && !registers.contains(stem.rtrim(kDigits)))
        return false;
    }
  }
  return true;
}

} // namespace approxcc
