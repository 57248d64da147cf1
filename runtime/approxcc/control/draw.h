// Picks the calls that are mixed out or audited by their inputs alone, so that the choice does not depend on how
// calls are spread over threads, launches or processes.
#ifndef APPROXCC_CONTROL_DRAW_H
#define APPROXCC_CONTROL_DRAW_H

#include "../protocol/model_layout.h"

namespace approxcc {
namespace control {

class Draw {
public:
  /// Under kDrawLimit.
  template <class... Inputs> static __device__ __forceinline__ unsigned of(Inputs... inputs) {
    Draw draw;
    const int inOrder[] = {0, (draw.add(inputs), 0)...};
    static_cast<void>(inOrder);
    const unsigned bits =
        static_cast<unsigned>(draw.sum >> 32) * 0x2c1b3c6dU + static_cast<unsigned>(draw.sum);
    return (bits ^ bits >> 16 ^ 0x7feb352dU) * 0x846ca68bU >> 1;
  }

private:
  /// One instruction a word, since the factors are constants.
  __device__ __forceinline__ void add(unsigned word) {
    factor = (factor ^ factor >> 15) * 0x9e3779b1U | 0x80000001U;
    sum += Word{word} * factor;
  }
  __device__ __forceinline__ void add(long long value) {
    add(static_cast<unsigned>(value));
    add(static_cast<unsigned>(value >> 32));
  }
  __device__ __forceinline__ void add(bool value) { add(static_cast<unsigned>(value)); }
  __device__ __forceinline__ void add(float value) { add(__float_as_uint(value)); }
  __device__ __forceinline__ void add(double value) { add(__double_as_longlong(value)); }

  unsigned factor = 0x85ebca6bU;
  Word sum = 0;
};

} // namespace control
} // namespace approxcc

#endif
