#pragma once

#include "ir/landmark.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// One `<<<>>>` as it is written, whatever the instantiations of the code around it.
struct Launch {
  LaunchPlace place;
  /// Why it must stay the original launch, as a clause that starts with "it". Empty if it can be rewritten.
  std::string obstacle;
};

/// One of a kernel's declarations, in its own words with macros expanded, default arguments included.
struct KernelDeclaration {
  DeclarationEnd end;
  /// `template <class T, int N = 4>`, or empty.
  std::string templateHead;
  /// Without the parentheses.
  std::string parameters;
  /// It lies in an `extern "C"`.
  bool hasCLinkage = false;
};

struct KernelParameter {
  std::string name;
  /// `const T* __restrict__ in`, without its default argument.
  std::string declaration;
};

/// See ir/deferral.h.
struct Deferral;

/// A `__global__` function that reaches a region. A template is one kernel, whatever its instantiations.
struct Kernel {
  std::string name;
  /// What makes a name beside the kernel valid in any scope: `::`, or `::physics::`.
  std::string scope;
  /// Tells it from the unit's other kernels, in the names of generated code: its name, with a number if need be.
  std::string symbol;
  Location location;
  /// Indices into TranslationUnit::regions of all that it reaches, in any instantiation, or that it is.
  std::vector<std::size_t> regions;
  std::vector<Launch> launches;

  /// Set when no kernel can be added beside it, or it has no launch to rewrite. The members below may then be empty.
  std::optional<Diagnostic> obstacle;
  /// Up to the definition, which is the last.
  std::vector<KernelDeclaration> declarations;
  /// As the definition names them.
  std::vector<KernelParameter> parameters;
  /// `<T, N>`, in the definition's names, or empty.
  std::string templateArguments;
  /// The arguments of its `__launch_bounds__`, or empty.
  std::string launchBounds;
  /// The source edits the kernel nodes of graphs, so a captured launch must stay one node of this kernel.
  bool mayBeEditedInGraph = false;

  /// Never null when there is no obstacle.
  std::shared_ptr<const Deferral> deferral;
};

} // namespace approxcc
