#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace approxcc {

/// What some code does beyond computing values. An analysis refuses each one that it does not list as tolerated.
enum class Effect : std::uint8_t {
  /// The result depends on the arguments alone, and on what pointers to const point at.
  None,

  // Of the toolkit's functions.
  /// It writes one value through each pointer or reference to non-const.
  WritesArgument,
  ThreadIndex,
  Atomic,
  Barrier,
  WarpIntrinsic,
  Print,
  Assertion,
  Trap,
  /// Of a generator that it is handed.
  RandomState,
  TextureRead,
  HintedStore,
  /// One that no analysis tolerates.
  Other,

  // Of the language. Each has a row in effects.cpp.
  Assembly,
  LibraryAssembly,
  Goto,
  Heap,
  PlacementNew,
  Launch,
  IndirectCall,
  VirtualCall,
  /// One whose target is known while compiling.
  ResolvedVirtualCall,
  HiddenBody,
  HiddenLibraryBody,
  Recursion,
  Lambda,
  VolatileRead,
  VolatileWrite,
  SharedDeclaration,
  SharedUse,
  StaticVariable,
  /// One whose value is not known while compiling.
  StaticConstant,
  Destructor,
  TemporaryWithDestructor,
};

struct ToolkitFunction {
  Effect effect = Effect::None;
  /// Issue slots for float arguments, where one fused multiply-add takes 1.
  double cost = 0;
  /// For one that may be refused: what it is, to follow "it is".
  std::string_view what;

  [[nodiscard]] bool isComputation() const {
    return effect == Effect::None || effect == Effect::WritesArgument;
  }
};

/// Classes a function of the CUDA toolkit or the standard library by its unqualified name.
/// The body of a function that the table lacks is analysed like any other.
std::optional<ToolkitFunction> toolkitFunction(std::string_view name);

} // namespace approxcc
