#include "support/shared_set.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace approxcc {
namespace {

TEST(SharedSet, AgreesWithTheStandardSet) {
  std::mt19937 random(7);
  const auto draw = [&] {
    std::vector<unsigned> numbers(random() % 8);
    for (unsigned& number : numbers) number = random() % 10;
    return numbers;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::vector<unsigned> one = draw(), other = draw();
    const SharedSet<unsigned> first(one), second(other);
    std::set<unsigned> expected(one.begin(), one.end());
    const std::set<unsigned> added(other.begin(), other.end());
    ASSERT_EQ(first <=> second, expected <=> added);
    ASSERT_EQ(first == second, expected == added);
    ASSERT_EQ(first.contains(3), expected.contains(3));

    const std::size_t most = random() % 12;
    for (const unsigned number : added)
      if (expected.size() < most) expected.insert(number);
    const SharedSet<unsigned> united = first.with(second, most);
    ASSERT_TRUE(std::ranges::equal(united, expected));
    ASSERT_EQ(united.empty(), expected.empty());
  }
}

} // namespace
} // namespace approxcc
