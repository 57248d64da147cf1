#include "support/files.h"
#include "support/process.h"

#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <unistd.h>

namespace approxcc {
namespace {

void interruptBesideAFile(const Path& parent, int signal) {
  ::setenv("TMPDIR", parent.c_str(), 1);
  const TemporaryDirectory directory;
  writeFile(directory.path() / "below" / "file", "");
  std::raise(signal);
}

TEST(Interruption, RemovesOnlyItsOwnTemporaryDirectories) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const TemporaryDirectory parent;
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue; // The tests run under nohup, or in the background.
    EXPECT_EXIT(interruptBesideAFile(parent.path(), signal), testing::KilledBySignal(signal), "");
    EXPECT_TRUE(std::filesystem::is_empty(parent.path()));
  }
}

TEST(Interruption, EndsTheChildToo) {
  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  // The child signals its parent once that is waiting, and lives for as long as the parent does.
  const std::string script =
      "trap 'printf ended >&$0; exit' TERM; state() { grep -qs \"^State:.$1\" /proc/$PPID/status; };"
      "until state S; do :; done; kill $PPID; while state '[RSD]'; do :; done; :";
  EXPECT_EXIT(run({.arguments = {"bash", "-c", script, std::to_string(ends[1])}}),
              testing::KilledBySignal(SIGTERM), "");
  ::close(ends[1]);
  std::string said(5, ' ');
  EXPECT_EQ(::read(ends[0], said.data(), said.size()), 5);
  EXPECT_EQ(said, "ended");
  ::close(ends[0]);
}

} // namespace
} // namespace approxcc
