#pragma once

#include "commands/sources.h"

#include <cstdint>
#include <string>

// The subcommands of docs/commands.md. Each returns its exit status, or throws Error or UsageError.
// An empty string is an option that was not given.
namespace approxcc {

int runRegions(const Inputs& inputs, bool json);

struct ProfileArguments {
  std::string run;
  std::string build;
};
int runProfile(const Inputs& inputs, const ProfileArguments& arguments);

struct FitArguments {
  std::string region;
  std::string samples;
  std::vector<std::string> statistics;
  bool keepsShape = false;
  bool prune = false;
  std::uint32_t seed = 0;
  std::string scheduler;
};
int runFit(const Inputs& inputs, const FitArguments& arguments);

struct RewriteArguments {
  bool diff = false;
  std::string output;
};
int runRewrite(const Inputs& inputs, const RewriteArguments& arguments);

struct EvalArguments {
  std::string region;
  std::string input;
};
int runEval(const Inputs& inputs, const EvalArguments& arguments);

struct ReportArguments {
  bool json = false;
  std::string output;
  std::vector<std::string> statistics;
};
int runReport(const Inputs& inputs, const ReportArguments& arguments);

int runDoctor();

} // namespace approxcc
