// deferred PART ROWS: checks one part with 35 * ROWS calls in a launch. It prints nothing unless a check fails.
#include "footprints.cuh"
#include "launches.cuh"

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  const std::string part = argv[1];
  const int rows = std::atoi(argv[2]);
  const int count = 35 * rows;
  if (part == "kernels") {
    for (const double outside : {0.0, 0.05, 0.8, 1.0}) checkKernels(rows, outside);
  } else if (part == "aliases") {
    checkAliases();
  } else if (part == "footprints") {
    checkFootprints();
  } else if (part == "launches") {
    checkArguments(count), checkErrors(count);
  } else if (part == "crowded") {
    checkCrowding(count,
                  [](const Calls<>& calls) { LAUNCH(plain, calls.count, calls.in.data, calls.out.data); });
    checkCrowding(count, launchStrided<float>);
    checkCrowding(count, [](const Calls<>& calls) {
      const Calls<> more(calls.count, 0);
      LAUNCH(twoRegions, calls.count, calls.in.data, calls.out.data, more.in.data, more.out.data);
    });
  } else if (part == "streams") {
    checkStreams(count);
  } else if (part == "graph" || part == "graph without scratch") {
    REQUIRE(checkGraph(count) == (part == "graph" ? 3 : 1));
  } else {
    REQUIRE(part == "devices" || part == "resets");
    checkEachDevice(count, part == "devices" ? 3 : 12);
  }
}
