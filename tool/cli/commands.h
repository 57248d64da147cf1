#pragma once

#include "program/sources.h"

#include <cstdint>
#include <string>

// The subcommands of docs/commands.md. They fail by an error on `reporter`, or by throwing Error or UsageError.
// An empty string is an option that was not given.
namespace approxcc {

void runRegions(const Inputs& inputs, bool asJson, Reporter& reporter);

struct ProfileArguments {
  std::string run;
  std::string build;
};
void runProfile(const Inputs& inputs, const ProfileArguments& arguments, Reporter& reporter);

struct FitArguments {
  std::string region;
  std::string samples;
  std::vector<std::string> statistics;
  bool keepsShape = false;
  bool prune = false;
  std::uint32_t seed = 0;
  std::string scheduler;
};
void runFit(const Inputs& inputs, const FitArguments& arguments, Reporter& reporter);

struct RewriteArguments {
  bool diff = false;
  std::string output;
};
void runRewrite(const Inputs& inputs, const RewriteArguments& arguments, Reporter& reporter);

struct EvalArguments {
  std::string region;
  std::string input;
};
void runEval(const Inputs& inputs, const EvalArguments& arguments, Reporter& reporter);

struct ExportArguments {
  std::string region;
  std::string output;
};
void runExport(const Inputs& inputs, const ExportArguments& arguments, Reporter& reporter);

struct ReportArguments {
  bool json = false;
  std::string output;
  std::vector<std::string> statistics;
};
/// These two return their exit status.
int runReport(const Inputs& inputs, const ReportArguments& arguments);

int runDoctor();

} // namespace approxcc
