#pragma once

#include "cost/routine/steps.h"
#include "cost/routine/tape.h"
#include "formats/table.h"

namespace approxcc::math {

/// Runs a retyped routine on the CPU, with the rounding of its types. One thread may use it.
class Interpreter {
public:
  /// What the calls so far have shown.
  struct Tally {
    double slots = 0;
    /// The most that one call spent in loops that do not count.
    std::int64_t turns = 0;
    Tape::Findings findings;
    /// For each site, the calls that ran exactly because of its check.
    std::vector<double> failures;
  };

  /// Keeps a reference to the steps.
  Interpreter(const Steps& steps, std::size_t outputs, std::size_t sites, std::int64_t mostTurns);

  /// False if the call runs exactly.
  bool run(Row call);
  [[nodiscard]] double output(std::size_t index) const { return outputs[index].real; }
  /// How far a GPU's result may lie from that. `weight` is for the blame.
  Tape::Spread spread(std::size_t index, double weight);

  Tally tally;
  /// If it is given a place for each step, it counts how often each is run.
  std::vector<std::uint32_t> visits;

private:
  struct Value {
    double real = 0;
    std::int64_t whole = 0;
    int entry = Tape::kExact;
    /// What it lost when it was rounded to float. The operation that uses it takes the blame.
    float lost = 0;
  };
  enum class Flow : std::uint8_t { Next, Break, Continue, Return };

  void charge(const Step& step);
  Flow execute(const Step& step);
  Flow executeLoop(const Step& loop);
  Value evaluate(const Step& step);
  Value evaluateWhole(const Step& step);
  Value evaluateReal(const Step& step);
  Value convert(const Step& step);
  Value invoke(const Step& step);
  std::size_t cellOf(const Step& access);
  void set(std::size_t cell, const Value& value);

  const Steps& steps;
  std::int64_t mostTurns;
  Row inputs;
  std::vector<Value> cells, outputs;
  /// The compiler converts a variable once for all its uses.
  std::vector<char> isConverted;
  Value returned;
  Tape tape;
  std::int64_t turns = 0, work = 0;
  bool isTrusted = true;
};

} // namespace approxcc::math
