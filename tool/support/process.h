#pragma once

#include "support/files.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

struct Command {
  /// The program, looked up in PATH if it has no slash, then its arguments. No shell reads them.
  std::vector<std::string> arguments;
  /// Added to this process's environment.
  std::map<std::string, std::string> environment;
  /// A stream that is not captured is this process's own.
  bool captureOutput = false;
  bool captureErrors = false;
  /// 0 means no limit.
  unsigned timeLimitSeconds = 0;
  /// Empty means this process's own.
  Path workingDirectory;
  /// It gets no input and a process group of its own, so that the time limit and signals end its children too.
  bool isDetached = false;
};

struct ProcessResult {
  /// The exit status, or 128 plus the signal that ended the process.
  int status = 0;
  bool timedOut = false;
  std::string output;
  std::string errors;
};

/// Throws Error only when the program cannot be started.
ProcessResult run(const Command& command);

/// With both of its streams captured.
ProcessResult runCaptured(Command command);

std::optional<Path> findProgram(const std::string& name);

/// Whether this process's parent, or one further up, is that program.
bool hasAncestor(const std::string& name);

/// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> environmentVariable(const char* name);

} // namespace approxcc
