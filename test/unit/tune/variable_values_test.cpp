#include "store/tuning/variable_values.h"
#include "support/shell.h"

#include <gtest/gtest.h>

namespace approxcc::tuning {
namespace {

std::string kept(const std::string& script) {
  Record record{.command = joinWords({"approxcc", "tune", "--run", script, "--", "-DN=4"})};
  removeVariableValues(record);
  const std::vector<std::string> words = splitWords(record.command);
  EXPECT_EQ(words.back(), "-DN=4");
  return words.at(3);
}

TEST(VariableValues, LeaveTheCommand) {
  for (const auto& [script, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"KEY=secret {} in.csv", "KEY=$KEY {} in.csv"},
           {"A=1 b_2='x y' C=\"p q\"r {}", "A=$A b_2=$b_2 C=$C {}"},
           {"export KEY=se\\ cret;{}", "export KEY=$KEY;{}"},
           {"cd x && KEY=$(echo a b) {}", "cd x && KEY=$KEY {}"},
           {"(KEY=secret {})", "(KEY=$KEY {})"},
           {"env 'KEY=a b' {}", "env 'KEY=$KEY' {}"},
           {"sh -c 'KEY=secret {} in.csv'", "sh -c 'KEY=$KEY {} in.csv'"},
           {"make KEY+=secret -j2", "make KEY+=$KEY -j2"},
           {"cmake -DKEY=secret .", "cmake -DKEY=$KEY ."},
           {"srun --export=KEY=secret {}", "srun --export=KEY=$KEY {}"},
           {"{} --size=4 -arch=sm_90 --max-steps=2", "{} --size=4 -arch=sm_90 --max-steps=2"}})
    EXPECT_EQ(kept(script), expected);
}

TEST(VariableValues, LeaveAllOtherTextOfTheRecord) {
  Record record{.command = "approxcc tune '--build=make USER_TOKEN=hunter2' --validate 'N=7 {}'",
                .notes = {"under --validate 'N=7 {}', it matches nothing", "'logged in with hunter2: #'"},
                .trials = {{{}, {.worstField = "'hunter2 owes #'"}}},
                .choices = {{}}};
  removeVariableValues(record);
  const std::string printed = printRecord(record);
  EXPECT_EQ(printed.find("hunter2"), std::string::npos) << printed;
  EXPECT_EQ(printed.find("N=7"), std::string::npos) << printed;
  EXPECT_EQ(record.trials.front().measurement.worstField, "'$USER_TOKEN owes #'");
}

} // namespace
} // namespace approxcc::tuning
