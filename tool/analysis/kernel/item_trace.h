#pragma once

#include "analysis/kernel/deferral.h"
#include "analysis/kernel/polynomial.h"

/// All that one thread of a kernel may do, in the order of the source, with every call followed.
namespace approxcc {

inline constexpr unsigned kAxes = 3;

/// The symbols for threadIdx, blockIdx, blockDim, gridDim and the count of a grid-stride loop's rounds, along an axis.
inline std::string threadSymbol(unsigned axis) { return text("%thread{0}", axis); }
inline std::string blockSymbol(unsigned axis) { return text("%block{0}", axis); }
inline std::string blockSizeSymbol(unsigned axis) { return text("approxcc_launch.block.{0}", "xyz"[axis]); }
inline std::string gridSymbol(unsigned axis) { return text("%grid{0}", axis); }
inline std::string roundSymbol(unsigned axis) { return text("%round{0}", axis); }

enum class Space : std::uint8_t {
  Unknown,
  /// The thread's variables and temporaries.
  Own,
  /// Nothing writes it while the kernel runs.
  Constant,
  /// Behind a pointer among the kernel's arguments.
  Argument,
  /// A `__device__` variable.
  Global,
};

/// Where an object lies, or a pointer points.
struct Address {
  Space space = Space::Unknown;
  /// Own or Global. Null for a temporary.
  const VarDecl* variable = nullptr;
  bool isWholeVariable = false;
  /// Host code for the pointer of an Argument, or for an Own object that is part of the kernel's arguments.
  std::string code;
  /// In bytes from that pointer.
  std::optional<Polynomial> offset;
  bool isRestrict = false;
};

/// Add is an atomic addition whose result is not used, and Effect any other that must happen exactly once.
enum class AccessKind : std::uint8_t { Read, Write, Add, Effect };

struct Access {
  AccessKind kind = AccessKind::Read;
  /// Its offset is that in the first round of the counted loop that it depends on, if any.
  Address place;
  std::optional<Polynomial> lastOffset;
  double bytes = 0;
  /// Whether it happens may depend on what a region gave.
  bool isSteered = false;
  SourceLocation location;
};

struct RegionCall {
  /// Index into TranslationUnit::regions.
  std::size_t region = 0;
  /// Indices of the accesses that may come before it in its first call, and of those that a loop adds.
  std::vector<std::size_t> accessesBefore;
  std::vector<std::size_t> accessesInLoop;
  double times = 1;
};

/// A grid-stride loop, each of whose rounds gets a thread of its own.
struct SpreadLoop {
  unsigned axis = 0;
  Polynomial begin;
  Polynomial end;
  /// What it takes the size of a block to be.
  Polynomial threads;
};

struct CallEdge {
  const FunctionDecl* caller = nullptr;
  const Expr* call = nullptr;
  const FunctionDecl* callee = nullptr;
};

/// A mention of threadIdx, blockIdx, blockDim or gridDim.
struct IndexUse {
  const FunctionDecl* function = nullptr;
  const DeclRefExpr* name = nullptr;
  /// In the user's own code.
  SourceLocation location;
};

struct ItemTrace {
  /// Those outside the thread's own variables.
  std::vector<Access> accesses;
  std::vector<RegionCall> regions;
  std::vector<SpreadLoop> loops;
  /// Why those loops cannot be spread after all, whatever they access.
  std::optional<Diagnostic> loopObstacle;

  std::vector<CallEdge> calls;
  std::vector<IndexUse> indexUses;
  std::vector<const LambdaExpr*> lambdas;
};

enum class GridStrideLoops : std::uint8_t { Spread, Kept };

/// Throws Refusal if the kernel's threads work together, or it does what cannot be followed.
ItemTrace traceItem(const MarkedSource& source, const FunctionDecl* kernel, GridStrideLoops loops);

// copies.cpp
/// Fills `deferral.entry` and `deferral.copies` with the kernel and with each function on its way to a thread index, or
/// to a region of `deferral.calls`. `traces` has one for each instantiation. Throws Refusal.
void addCopies(Deferral& deferral, const MarkedSource& source, const Kernel& kernel,
               const FunctionDecl* instantiation, const std::vector<ItemTrace>& traces);

} // namespace approxcc
