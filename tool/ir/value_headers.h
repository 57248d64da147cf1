#pragma once

#include "ir/region.h"

#include <algorithm>
#include <set>

namespace approxcc {

/// The toolkit's headers that generated code needs for these values. The user's code lacks them if it has a class of
/// its own round the bits of a 16-bit number.
inline std::set<std::string> headersOf(const std::vector<Input>& inputs, const std::vector<Output>& outputs) {
  std::set<std::string> headers;
  const auto add = [&](const Value& value) {
    if (value.type == ScalarType::Half) headers.insert("cuda_fp16.h");
    if (value.type == ScalarType::BFloat16) headers.insert("cuda_bf16.h");
  };
  std::ranges::for_each(inputs, add);
  std::ranges::for_each(outputs, add);
  return headers;
}

} // namespace approxcc
