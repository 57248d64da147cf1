#include "cli/command_line.h"
#include "nvcc/stand_in.h"

int main(int argc, char** argv) {
  if (const auto status = approxcc::nvcc::runAsStandIn(argc, argv)) return *status;
  return approxcc::runCommandLine({argv + 1, argv + argc});
}
