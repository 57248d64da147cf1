// What run-time control knows of a region's calls. Plain C++14, which programs and approxcc both include.
#ifndef APPROXCC_PROTOCOL_STATISTICS_H
#define APPROXCC_PROTOCOL_STATISTICS_H

#include "error_sums.h"

#include <map>
#include <string>
#include <vector>

namespace approxcc {

/// Each call takes one path: the first of `outside`, `mixedOut`, `doubted` and `declined` that applies, or else
/// `network`.
struct CallCounts {
  unsigned long long network = 0;
  /// An input left the domain.
  unsigned long long outside = 0;
  unsigned long long mixedOut = 0;
  /// The network doubted its result, or overflowed.
  unsigned long long doubted = 0;
  /// For its place, not its inputs: in a partial warp for which exact code is cheaper, say.
  unsigned long long declined = 0;
  /// Not a path: the `network` and `doubted` calls whose error was measured.
  unsigned long long audited = 0;

  unsigned long long exact() const { return outside + mixedOut + doubted + declined; }
  unsigned long long total() const { return network + exact(); }

  void merge(const CallCounts& more) {
    network += more.network;
    outside += more.outside;
    mixedOut += more.mixedOut;
    doubted += more.doubted;
    declined += more.declined;
    audited += more.audited;
  }
};

struct InputStatistics {
  std::string name;
  /// The model's range. Statistics of several models hold the widest.
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  unsigned long long below = 0;
  unsigned long long above = 0;
  /// NaN, or a flag's value that the model has not seen.
  unsigned long long other = 0;
  /// The extremes of the finite values that left the range. With none, `least` is above `greatest`.
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;

  unsigned long long outside() const { return below + above + other; }
};

struct OutputStatistics {
  std::string name;
  std::string metric;
  double budget = 0;
  ErrorSums sums;

  /// The audited error under the output's own metric. 0 until a call has been audited.
  double error() const { return sums.error(metric); }
  bool isOverBudget() const { return !(error() <= budget); }
};

/// An even sample of distinct calls. A hash of its inputs gives each call a key, and the key a slot, which keeps
/// the largest key. So the sample does not depend on the order of calls or of merges.
struct CallSample {
  struct Call {
    unsigned long long key = 0;
    /// The inputs, then the exact outputs.
    std::vector<double> values;
  };

  void add(const Call& call) {
    Call& kept = bySlot[static_cast<unsigned>(call.key % control::kSampleSlots)];
    if (call.key > kept.key) kept = call;
  }

  std::map<unsigned, Call> bySlot;
};

struct Statistics {
  /// Empty if there is no such region.
  std::string name;
  std::string signature;
  std::string fingerprint;
  /// Names the region's code and values, without its clauses.
  std::string code;
  CallCounts calls;
  std::vector<InputStatistics> inputs;
  std::vector<OutputStatistics> outputs;
  /// For a refit. Only files have them.
  CallSample auditedCalls;
  CallSample outsideCalls;

  bool isOverBudget() const {
    bool isOver = false;
    for (const OutputStatistics& output : outputs) isOver |= output.isOverBudget();
    return isOver;
  }

  /// Adds more calls of the region. Inputs and outputs are matched by name.
  void merge(const Statistics& more) {
    if (more.name.empty()) return;
    if (name.empty()) {
      *this = more;
      return;
    }
    calls.merge(more.calls);
    for (const InputStatistics& input : more.inputs) mergeNamed(inputs, input);
    for (const OutputStatistics& output : more.outputs) mergeNamed(outputs, output);
    if (code != more.code) return;
    for (const auto& slot : more.auditedCalls.bySlot) auditedCalls.add(slot.second);
    for (const auto& slot : more.outsideCalls.bySlot) outsideCalls.add(slot.second);
  }

private:
  static void mergeValue(InputStatistics& input, const InputStatistics& more) {
    input.low = std::fmin(input.low, more.low);
    input.high = std::fmax(input.high, more.high);
    input.below += more.below;
    input.above += more.above;
    input.other += more.other;
    input.least = std::fmin(input.least, more.least);
    input.greatest = std::fmax(input.greatest, more.greatest);
  }

  static void mergeValue(OutputStatistics& output, const OutputStatistics& more) {
    output.budget = std::fmin(output.budget, more.budget);
    output.sums.merge(more.sums);
  }

  template <class Value> static void mergeNamed(std::vector<Value>& values, const Value& more) {
    for (Value& value : values)
      if (value.name == more.name) return mergeValue(value, more);
    values.push_back(more);
  }
};

/// Merges `more` into the entry with its name and fingerprint, or makes it one.
inline void mergeInto(std::vector<Statistics>& regions, const Statistics& more) {
  for (Statistics& region : regions)
    if (region.name == more.name && region.fingerprint == more.fingerprint) return region.merge(more);
  regions.push_back(more);
}

} // namespace approxcc

#endif
