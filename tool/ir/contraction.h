#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace approxcc {

/// One factor of a contraction. Its functions are C++ bodies, which runtime/approxcc/matrix/problem.h describes.
struct ContractionOperand {
  /// Of what `value` returns: a pointer to an element, or a number.
  std::string type;
  /// The kernel's pointer that it is read through. Empty if there is none, or if that is the output's.
  std::string array;
  bool isAlongTerms = true;
  bool isStrided = false;
  bool isArithmetic = false;
  bool isBounded = true;

  /// Empty in a masked contraction.
  std::string reaches;
  std::string terms;
  /// Empty if every line takes every term.
  std::string takes;
  std::string value;
};

struct ContractionParameter {
  std::string type;
  std::string name;
};

/// What an output is made from, as runtime/approxcc/matrix/problem.h describes.
enum class Summation : std::uint8_t { Products, Pairs, Distances };

/// See ir/library_call.h.
struct LibraryCall;

/// A matrix region's kernel, in the slices that a tiled kernel needs. They are valid right after the kernel, in a
/// class whose members are its parameters, `gridDim` and `blockDim`.
struct Contraction {
  std::vector<ContractionParameter> parameters;
  Summation summation = Summation::Products;
  std::string sumType;
  std::string storedType;
  /// The left one's lines are rows, and the right one's are columns.
  ContractionOperand left, right;
  /// Whether an output gets to the reduction. Empty unless that cannot be parted into a test of rows and one of columns.
  std::string mask;
  std::string finish;
  /// What `finish` adds to the sum, in the sum's own unit. Empty if that is not known.
  std::string offset;
  /// For the host.
  std::string extents;
  /// For the host too. Empty unless all outputs add the same terms, which the launch alone decides.
  std::string fixedTerms;
  /// The kernel's pointer that the output is written through. It may be empty in an inferred contraction.
  std::string outputArray;
  bool readsOutput = false;

  bool isStated = false;
  /// If stated: the arguments that a checked launch shares with the one that was checked.
  std::vector<std::string> shapeValues;
  /// If stated: whether all its accesses go through `approxcc_valid`, so that a launch can check a new shape.
  bool canBeGuarded = true;

  /// For people: `rows m; columns n; batch z; terms k`.
  std::string roles;

  /// Set where the region is no kernel, but a call of cuBLAS.
  std::shared_ptr<const LibraryCall> libraryCall;
};

} // namespace approxcc
