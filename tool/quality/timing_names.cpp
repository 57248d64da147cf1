#include "quality/timing_names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <string>
#include <vector>

namespace approxcc {
namespace {

using llvm::StringRef;

// Each word stands between spaces.
constexpr StringRef kOfTheRun =
    " elapsed took runtime walltime speedup throughput flops mflops gflops tflops fps pid timestamp ";
constexpr StringRef kOfTime =
    " ms us \xc2\xb5s \xce\xbcs ns msec usec millisecond milliseconds microsecond microseconds nanosecond "
    "nanoseconds s sec secs second seconds time times timing duration latency clock cycles ticks ";
/// Right beside a word of time, these make it the machine's.
constexpr StringRef kOfTheMachine = " kernel gpu cpu execution wall gb mb gib mib gflop tflop ";
constexpr StringRef kOtherHints = " kernel wall bandwidth gb mb gib mib gflop tflop date process seed ";

bool isIn(StringRef list, const std::string& word) { return list.contains(" " + word + " "); }

/// `gpuTime` is two words.
std::vector<std::string> wordsOf(StringRef caption) {
  const auto isLetter = [](char character) {
    return llvm::isAlpha(character) || character == '\'' || !llvm::isASCII(character);
  };
  std::vector<std::string> words;
  while (!(caption = caption.drop_until(isLetter)).empty()) {
    std::size_t length = 1;
    while (length < caption.size() && isLetter(caption[length]) &&
           !(llvm::isUpper(caption[length]) && llvm::isLower(caption[length - 1])))
      ++length;
    const StringRef word = caption.take_front(length);
    // `US` and `S` are no units, but `GB` and `MB` are.
    words.push_back(length > 2 || word.ends_with("B") ? word.lower() : word.str());
    caption = caption.drop_front(length);
  }
  return words;
}

} // namespace

TimingName timingNameIn(StringRef caption) {
  const std::vector<std::string> words = wordsOf(caption);
  const auto has = [&](StringRef list) {
    return llvm::any_of(words, [&](const std::string& word) { return isIn(list, word); });
  };
  const auto isMachineTime = [](const std::string& one, const std::string& next) {
    return (isIn(kOfTheMachine, one) && isIn(kOfTime, next)) ||
           (isIn(kOfTime, one) && isIn(kOfTheMachine, next));
  };
  if (has(kOfTheRun) || std::ranges::adjacent_find(words, isMachineTime) != words.end())
    return TimingName::Plain;
  return has(kOfTime) || has(kOtherHints) ? TimingName::Possible : TimingName::None;
}

} // namespace approxcc
