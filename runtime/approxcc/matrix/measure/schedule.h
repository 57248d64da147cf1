// Picks the launches that a profile measures: the first few of each shape, and then ever fewer.
#ifndef APPROXCC_MATRIX_MEASURE_SCHEDULE_H
#define APPROXCC_MATRIX_MEASURE_SCHEDULE_H

#include "../../protocol/matrix_report.h"

#include <map>
#include <mutex>
#include <vector>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace matrix {

class Schedule {
public:
  /// Counts a launch. Returns how many launches a measurement of it would stand for, or 0 if none is due.
  long long add(const std::vector<long long>& shape) {
    constexpr long long kFirstFew = 4;
    const std::lock_guard<std::mutex> lock(mutex);
    // Shapes past the limit share one schedule.
    const bool hasRoom = shapes.size() < static_cast<std::size_t>(kMostShapes) || shapes.count(shape) != 0;
    Counts& counts = shapes[hasRoom ? shape : std::vector<long long>()];
    const long long waiting = ++counts.seen - counts.measured;
    // An uneven growth, so that a program that cycles through its layers is not always met at the same one.
    if (counts.seen > kFirstFew && waiting <= counts.measured / 2) return 0;
    counts.measured = counts.seen;
    return waiting;
  }

private:
  struct Counts {
    long long seen = 0, measured = 0;
  };

  std::mutex mutex;
  std::map<std::vector<long long>, Counts> shapes;
};

} // namespace matrix
} // namespace approxcc
#pragma GCC visibility pop

#endif
