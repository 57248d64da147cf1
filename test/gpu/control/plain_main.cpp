// For the host compiler alone. It steers the regions of other files, and of a shared library.
#include <approxcc/control.h>

int launchLinked();
int launchInLibrary();

int main() {
  for (const double mix : {1, 0}) {
    if (!approxcc::set_mix("blend", mix) || launchLinked() != 0 || launchInLibrary() != 0) return 1;
    const approxcc::CallCounts calls = approxcc::stats("blend").calls;
    std::printf("%llu %llu\n", calls.network, calls.mixedOut);
  }
}
