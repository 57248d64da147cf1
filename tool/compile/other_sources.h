#pragma once

#include "analysis/frontend/clang_arguments.h"
#include "compile/compilation_database.h"
#include "nvcc/build.h"

namespace approxcc {

/// How Clang reads the source of one device pass.
ParseRequest requestFor(const nvcc::Build& build, const nvcc::Pass& pass, Preprocessing preprocessing);

/// Its kernels and functions may reach those of other files.
bool isRelocatable(const nvcc::Pass& pass);

/// Gives the commands that compile a program's sources, beyond those that one build names.
using ProgramCommands = std::function<std::vector<CompileCommand>()>;

/// Those of the compile_commands.json in that directory, or in the nearest above it that has one.
std::vector<CompileCommand> nearbyCommands(const Path& directory);

/// What a compile may rely on. An object that follows another source must be built again when that changes, so the
/// database counts only if the build tool is told of dependencies.
ProgramCommands commandsAround(const nvcc::Build& build);

/// See ParseRequest::sourcesNaming.
std::vector<ParseRequest> sourcesNaming(const std::string& name, const nvcc::Build& build,
                                        const nvcc::Pass& pass, const ProgramCommands& commands);

} // namespace approxcc
