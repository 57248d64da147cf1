#pragma once

#include "ir/diagnostic.h"
#include "ir/formula.h"
#include "ir/metric.h"
#include "ir/work.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace approxcc {

/// The most outputs of one region, and the most inputs of a network.
inline constexpr std::size_t kMaxValues = 64;
/// A profile keeps two whole calls for each input, so its memory grows with the square of this.
inline constexpr std::size_t kMaxInputs = 128;

/// Generated code carries an Integer (enums too) as `long long`, and the 16-bit types as `float`.
enum class ScalarType : std::uint8_t { Bool, Integer, Half, BFloat16, Float, Double };

/// Both ends belong to it.
struct Range {
  double low = 0;
  double high = 0;
  bool logarithmic = false;
};

/// One scalar that a region reads or writes.
struct Value {
  /// As users write it in clauses and CSV headers: `spot`, `o.strike`, `in[i]`, `return.x`.
  std::string name;
  ScalarType type = ScalarType::Float;
  /// A C++ expression for it, valid at the region's start.
  std::string code;
  /// A C++ expression, valid at the region's start, that holds when the region touches it. Empty: always.
  std::string condition;
};

struct Input : Value {
  /// From a `range` clause. A bool always has one.
  std::optional<Range> range;
  /// Part of a window that slides with the thread, so that the cache serves it and memory does not.
  bool isCached = false;
};

struct Output : Value {
  Metric metric = kDefaultMetric;
  /// Part of the function's result. `code` then starts with kResultCode.
  bool isReturned = false;
};

struct Copy : Value {
  /// A C++ expression, valid at the region's start where `condition` holds.
  std::string source;
};

/// What generated code calls the function's result while it fills it in.
inline constexpr const char* kResultCode = "approxcc_result.value";

enum class RegionForm : std::uint8_t { Function, Statement };

/// Each is a C++ condition that is valid at the region's start.
struct BlockSite {
  /// Where this holds, every thread of the block meets a barrier in the region.
  std::string gate;
  /// Holds in the thread whose call is recorded. It must hold in one alone.
  std::string keeper;
  /// What the block's shape must meet.
  std::vector<std::string> shape;
  /// Other threads than the keeper store outputs too.
  bool allKeep = false;
};

/// What the rewriter needs to put code around a region.
struct Site {
  RegionForm form = RegionForm::Function;
  /// Index into TranslationUnit::pragmas. The instantiations of a template share it.
  std::size_t pragma = 0;
  /// A function's body opens at this `{` after the pragma, counted from 0 once macros are expanded.
  unsigned bodyBrace = 0;
  /// A function's result type as C++. Empty for `void` and for statements.
  std::string resultType;
  /// The function leaves its result type to the compiler.
  bool resultIsDeduced = false;
  bool isConstexpr = false;
  /// In a template: a constant expression that holds in this instantiation alone.
  std::string instantiationTest;
  /// Declarations of the classes that the test names before the user's code declares them.
  std::vector<std::string> declarations;
  /// In a lambda that captures by default: the region's own code, with macros expanded.
  std::string capturingCode;
  /// A statement that always ends by returning a value of `resultType`: its own code, with macros expanded.
  std::string returningCode;
  /// Stores of a constant or of an unchanged value, which need no model. They come before the outputs.
  std::vector<Copy> copies;
  /// Each has the arguments of one `approxcc::apart`. A call in which any fails must run exactly.
  std::vector<std::string> mustBeApart;
  /// Set if a whole block computes the region.
  std::optional<BlockSite> block;
};

/// What an approximation replaces: each call of the region, or each launch of a kernel that is a `matmul`.
enum class RegionKind : std::uint8_t { Call, Matrix };

/// Where in its inputs a region's code may do something that even samples miss.
struct Hazards {
  /// The sizes of the real numbers that it names.
  std::vector<double> constants;
  /// Conditions, each of which holds in the calls that take one way at a branch.
  std::vector<Formula> branches;
  /// Values that it compares with 0, divides by or takes the size of. At their zeros it may jump, bend or have a pole.
  std::vector<Formula> seams;
};

/// The compiler that nvcc uses for host code.
struct HostCompiler {
  std::string program = "g++";
  /// As in `c++17`, or empty. An older standard than C++17 is raised to it.
  std::string standard;
  /// `-I` and `-isystem` arguments, the toolkit's own among them.
  std::vector<std::string> includeFlags;
};

/// The compile in which a region was found.
struct Origin {
  std::string mainFile;
  /// The value of `__CUDA_ARCH__`.
  int architecture = 0;
  /// False if that is only nvcc's default, which says nothing of the GPU.
  bool namesTarget = true;
  /// The most shared memory of a kernel that reaches the region. Unset if that is not known while compiling.
  std::optional<std::size_t> sharedBytes = 0;
  /// The user's definitions from the command line, as `NAME` or `NAME=VALUE`.
  std::vector<std::string> macros;
  /// The real paths of the source, and of its headers that are no library's.
  std::vector<std::filesystem::path> files;
  /// The other sources that define its callees, and those with their headers.
  std::vector<std::filesystem::path> linkedSources;
  std::vector<std::filesystem::path> linkedFiles;
  HostCompiler hostCompiler;
};

/// See ir/contraction.h.
struct Contraction;
/// See ir/exact_calls.h.
struct ExactCalls;
namespace routine {
/// See ir/routine.h.
struct Node;
} // namespace routine

/// Annotated code, as one compile sees it. Each instantiation of a template is a region of its own.
struct Region {
  /// From `name()`, or else the function's name.
  std::string name;
  /// Identifies the region within its file: `name()`, or else the function's name with its scopes.
  /// Overloads and instantiations share it, and differ by fingerprint.
  std::string qualifiedName;
  /// Tells instantiations and overloads apart for people: `Transit<double, 100>::operator()(double)`.
  std::string signature;
  /// The pragma's.
  Location location;
  RegionKind kind = RegionKind::Call;
  Origin origin;

  /// Set when the region is unsafe or unsupported: the first cause. The members below may then be empty.
  std::optional<Diagnostic> refusal;
  std::vector<Diagnostic> furtherCauses;

  std::vector<Input> inputs;
  /// In the order in which generated code must store them.
  std::vector<Output> outputs;
  /// As a fraction, or in the output's own unit for `max_abs`.
  double budget = 0.01;
  /// From a `floor` clause.
  std::optional<double> floor;
  bool hasMetricClause = false;
  /// From a `technique` clause.
  std::string technique;

  /// Hash of the code and of all that it reaches, without the clauses. Samples are keyed by it.
  std::string codeHash;
  /// Hash of `codeHash` and of the clauses but `name`. Models are keyed by it.
  std::string fingerprint;
  /// Its fingerprint with `l2` for real outputs and `mismatch` for the others, which is what version 1 of the store means
  /// by no metric. Empty if that is `fingerprint`, or the region asks for a third metric.
  std::string formerFingerprint;
  Hazards hazards;

  /// Of the exact code that a model would replace.
  CallEvidence evidence;
  /// What that comes to for a call on the target, in the picoseconds of cost/gpu.h.
  double exactCost = 0;
  /// The most bytes that the code round it moves through memory for a call, if that is known.
  std::optional<unsigned> traffic;

  /// Indices into TranslationUnit::pragmas of the other regions that this one runs.
  std::vector<std::size_t> innerPragmas;

  /// A C++ source for the host compiler, or empty with the cause in `whyNotOnHost`. It includes
  /// <approxcc/host/stand_ins.h> and defines `void approxcc_call(const double* inputs, double* outputs)`,
  /// which leaves alone the outputs that the call does not write.
  std::string hostSource;
  std::string whyNotOnHost;
  /// CUDA code that, after the region's own source, makes a program that samples it. Or empty, with the cause.
  std::string gpuSource;
  std::string whyNotOnGpu;
  /// Its code in a few kinds of statement, or null with the cause in `whyNoRoutine`.
  std::shared_ptr<const routine::Node> routine;
  std::string whyNoRoutine;

  Site site;
  /// Of a matrix region that is not refused.
  std::shared_ptr<const Contraction> contraction;
  /// Null unless the code around some call would magnify its error.
  std::shared_ptr<const ExactCalls> exactCalls;
};

} // namespace approxcc
