#pragma once

#include "analysis/frontend/subject.h"

#include <span>

namespace approxcc {

/// A template parameter that is in scope in a region, with its value in one instantiation.
struct TemplateBinding {
  /// Empty for an unnamed one.
  std::string name;
  TemplateArgument argument;
};

/// From the outermost template inwards.
std::vector<TemplateBinding> templateBindings(const Subject& subject);

/// An integer argument as an expression of its own type.
std::string integerArgument(const ASTContext& context, const TemplateArgument& argument);

struct InstantiationTest {
  /// Empty where no parameter can be tested.
  std::string condition;
  std::vector<std::string> declarations;
  /// Whether every parameter is tested.
  bool isComplete = true;
};

/// For each instantiation of one region, how code in the template can tell that it is in that instantiation.
std::vector<InstantiationTest> instantiationTests(std::span<const Subject> instantiations);

} // namespace approxcc
