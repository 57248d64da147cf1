#pragma once

#include "ir/annotation.h"
#include "ir/diagnostic.h"
#include "ir/work.h"

#include <functional>
#include <map>
#include <optional>
#include <set>

namespace approxcc {

enum class CandidateKind : std::uint8_t { Function, Lambda, Loop, Block, Product, LibraryCall };

/// Costly code that has no pragma.
struct CodeCandidate {
  CandidateKind kind = CandidateKind::Function;
  /// The function that it is, or lies in. An `operator()` goes by its class.
  std::string function;
  bool isOfFunctor = false;
  /// Where its pragma would stand.
  Location location;
  Lines lines;
  /// What is known to be in the way before it is analysed as a region.
  std::optional<Diagnostic> obstacle;

  /// A rough figure for one run of it, in the unit of `Weights::costOf`.
  double cost = 0;
  /// The same for all of its runs: for one thread of each kernel, or in seconds if the kernels were timed.
  double load = 0;
  /// The names of its kernel's parameters, which are the same in all threads.
  std::vector<std::string> uniforms;
  /// Indices of the other candidates that it holds or calls.
  std::vector<std::size_t> inner;
  /// Under -rdc: its function and those that it calls itself, as a `CallGraph` names them.
  std::string symbol;
  std::set<std::string> callees;

  [[nodiscard]] bool isMatrix() const {
    return kind == CandidateKind::Product || kind == CandidateKind::LibraryCall;
  }
};

/// The functions that each one calls itself, by names that are the same in all files of a program.
using CallGraph = std::map<std::string, std::set<std::string>>;

/// Whether one source could not hold the pragmas of both.
bool clash(const CodeCandidate& one, const CodeCandidate& other);

/// Where a program's time goes.
struct Weights {
  std::function<double(Work)> costOf;
  /// The seconds that a run spent in the kernels of that name, and in the other kernels whose templates take the named
  /// class, or a lambda of the named function. Both are null if there was no run.
  std::function<double(const std::string& kernel)> secondsOfKernel;
  std::function<double(const std::string& owner, const std::vector<std::string>& ownKernels)> secondsOfOthers;
  /// Kernels of other files may call this one's functions.
  bool isRelocatable = false;
};

/// What a first look at a source finds.
struct Candidates {
  /// The dearest first.
  std::vector<CodeCandidate> dearest;
  /// Functions with costly code, none of which is among those.
  std::size_t functionsLeftOut = 0;
  std::size_t deviceFunctions = 0;
  std::size_t pragmas = 0;
  /// Only under -rdc.
  CallGraph calls;
  /// An error that leaves nothing in the file to be trusted.
  std::optional<Diagnostic> parseError;
};

} // namespace approxcc
