// usage: cases NAME. Prints what is wrong, or what the test asks to see.
#include "arithmetic.h"
#include "cooperation.h"
#include "faults.h"
#include "runtime.h"

const struct {
  const char* name;
  void (*run)();
} kCases[] = {{"arithmetic", arithmetic},
              {"cooperation", cooperation},
              {"tensors", tensors},
              {"printing", printing},
              {"streams", streams},
              {"graphs", graphs},
              {"shapes", shapes},
              {"devices", devices},
              {"allocates", allocates},
              {"races", races},
              {"past-global", fault<pastGlobal>},
              {"past-shared", fault<pastShared>},
              {"past-local", fault<pastLocal>},
              {"misaligned", fault<misaligned>},
              {"freed", fault<touch, Memory::Freed>},
              {"foreign", fault<touch, Memory::OfAnotherDevice>},
              {"host", fault<touch, Memory::OfTheHost>},
              {"unwritten", fault<unwritten>},
              {"asserts", fault<asserts>},
              {"hangs", fault<hangs>},
              {"unknown", fault<unknown>},
              {"outside-mask", fault<outsideMask>},
              {"deadlocks", fault<deadlocks>},
              {"half-warp", fault<halfWarp>}};

int main(int, char** arguments) {
  for (const auto& row : kCases) {
    if (std::strcmp(row.name, arguments[1]) != 0) continue;
    row.run();
    SUCCEEDS(cudaGetLastError());
    SUCCEEDS(cudaDeviceSynchronize());
    return 0;
  }
  return 2;
}
