#pragma once

#include "support/files.h"

#include <string>
#include <vector>

namespace approxcc {

/// The `--approx-*` flags and their variables. docs/commands.md explains them.
struct Options {
  bool off = false;
  bool strict = false;
  bool force = false;
  bool control = false;
  /// The user's word that no code edits the kernel nodes of captured graphs.
  bool hasFixedGraphs = false;
  /// Empty: the store nearest to each annotated file.
  Path store;
  /// For the regions that have no `technique` clause and no `matmul`. Empty: the cheapest.
  std::string technique;
};

Options optionsFromEnvironment();

/// The flags of those that are on, and of the technique.
std::vector<std::string> switchesOf(const Options& options);

/// Removes the `--approx-*` flags from `arguments`, and returns them with one element each.
std::vector<std::string> takeOwnFlags(std::vector<std::string>& arguments);

/// `options`, changed by those flags, whose paths start from `directory`. Throws UsageError for a wrong flag.
Options withFlags(Options options, const std::vector<std::string>& flags, const Path& directory = {});

} // namespace approxcc
