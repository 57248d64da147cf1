#include "support/interruption.h"

#include <array>
#include <atomic>
#include <csignal>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace approxcc::interruption {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

/// A handler can take no lock. What finds no free slot is not tidied up.
template <class Item> using Slots = std::array<std::atomic<Item>, 256>;

Slots<const char*> directories;
Slots<pid_t> children;
std::atomic<bool> isEnding;

template <class Item> void replace(Slots<Item>& slots, Item from, Item to) {
  for (std::atomic<Item>& slot : slots)
    if (Item expected = from; slot.compare_exchange_strong(expected, to)) break;
  // Another thread is in the handler, which may still be reading the item.
  while (isEnding) ::pause();
}

/// By another program, because a handler cannot allocate memory.
void removeTree(const char* directory) {
  const std::array<const char*, 5> arguments = {"rm", "-rf", "--", directory, nullptr};
  pid_t remover = 0;
  if (::posix_spawnp(&remover, "rm", nullptr, nullptr, const_cast<char**>(arguments.data()), environ) == 0)
    ::waitpid(remover, nullptr, 0);
}

void tidyUpAndEnd(int signal) {
  if (isEnding.exchange(true)) return;
  for (const pid_t child : children)
    if (child < 0 || (child > 0 && signal != SIGINT)) ::kill(child, signal);
  for (const char* directory : directories)
    if (directory != nullptr) removeTree(directory);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  ::_exit(128 + signal); // A container's first process outlives its own signals.
}

/// What a process watches is not for its forks to tidy up.
void forgetAll() {
  for (auto& directory : directories) directory = nullptr;
  for (auto& child : children) child = 0;
}

void installHandlers() {
  ::pthread_atfork(nullptr, nullptr, forgetAll);
  for (const int signal : kSignals) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue; // As under nohup.
    action.sa_handler = tidyUpAndEnd;
    action.sa_flags = SA_RESTART | SA_NODEFER;
    ::sigaction(signal, &action, nullptr);
  }
}

template <class Item> void add(Slots<Item>& slots, Item item) {
  replace(slots, Item{}, item);
  static std::once_flag installed;
  std::call_once(installed, installHandlers);
}

} // namespace

void watch(const char* directory) { add(directories, directory); }
void forget(const char* directory) { replace<const char*>(directories, directory, nullptr); }

void watch(pid_t child) { add(children, child); }
void forget(pid_t child) { replace(children, child, 0); }

} // namespace approxcc::interruption
