// The device functions that a driver supplies: printf, assert, malloc and free.
#include "instructions/table.h"
#include "machine/access.h"
#include "machine/block.h"
#include "machine/memory.h"
#include "support/failure.h"

#include <cstdio>
#include <cstring>

namespace simulator {
namespace {

/// One lane's call.
struct Call {
  Warp& warp;
  const Instruction& instruction;
  int lane;

  std::byte* place(const Slot& slot) const {
    return warp.localMemory(lane) + warp.path.frame->localBegin + slot.offset;
  }

  Word argument(int index) const {
    Word value = 0;
    std::memcpy(&value, place(instruction.arguments.at(index)), instruction.arguments[index].size);
    return value;
  }

  Word load(Word address, Word size) const {
    Word value = 0;
    std::memcpy(&value, Access(warp, Space::Generic).at(lane, address, size), size);
    return value;
  }

  std::string text(Word address) const {
    std::string result;
    while (const char c = static_cast<char>(load(address++, 1))) result += c;
    return result;
  }
};

Word print(const Call& call) {
  const std::string format = call.text(call.argument(0));
  Word cursor = call.argument(1), count = 0;
  const auto next = [&](Word size) {
    ++count;
    cursor = roundUp(cursor, size) + size;
    return call.load(cursor - size, size);
  };
  for (std::size_t i = 0; i < format.size(); ++i) {
    const bool isConversion = format[i] == '%' && i + 1 < format.size();
    if (isConversion) ++i;
    if (!isConversion || format[i] == '%') {
      std::putchar(format[i]);
      continue;
    }
    std::string piece = "%";
    for (; i < format.size() && std::strchr("-+ #0123456789.*hlzjt", format[i]); ++i)
      piece += format[i] == '*' ? std::to_string(static_cast<int>(next(4))) : std::string(1, format[i]);
    piece += format[i];
    if (format[i] == 's')
      std::printf(piece.c_str(), call.text(next(8)).c_str());
    else if (std::strchr("aAeEfFgG", format[i]))
      std::printf(piece.c_str(), std::bit_cast<double>(next(8)));
    else if (!std::strchr("cdiopuxX", format[i]))
      std::fputs(piece.c_str(), stdout);
    else if (piece.find_first_of("lzjtp") != std::string::npos)
      std::printf(piece.c_str(), next(8));
    else
      std::printf(piece.c_str(), static_cast<int>(next(4)));
  }
  return count;
}

Word failAssertion(const Call& call) {
  fail(cudaErrorAssert, call.text(call.argument(1)) + ":" + std::to_string(call.argument(2)) +
                            ": assertion `" + call.text(call.argument(0)) + "` failed");
}

Word allocate(const Call& call) {
  const int device = call.warp.block.launch.program->device;
  if (call.argument(0) > memory().freeBytes(device)) return 0;
  return memory().allocate(call.argument(0), Allocation::Kind::Device, device).address;
}

Word release(const Call& call) {
  if (call.argument(0) == 0) return 0;
  Allocation* allocation = memory().find(call.argument(0));
  require(allocation && allocation->data && allocation->address == call.argument(0), cudaErrorIllegalAddress,
          "free of a bad pointer");
  memory().release(*allocation);
  return 0;
}

constexpr std::pair<std::string_view, Word (*)(const Call&)> kFunctions[] = {
    {"vprintf", print}, {"__assertfail", failAssertion}, {"malloc", allocate}, {"free", release}};

} // namespace

void callDriverFunction(Warp& warp, const Instruction& instruction, std::string_view name) {
  for (const auto& function : kFunctions) {
    if (function.first != name) continue;
    return forLanes(warp.active, [&](int lane) {
      const Call call{warp, instruction, lane};
      const Word result = function.second(call);
      for (const Slot& slot : instruction.results) std::memcpy(call.place(slot), &result, slot.size);
    });
  }
  unsupported("function", name);
}

} // namespace simulator
