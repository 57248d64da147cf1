#include "analysis/frontend/templates.h"

namespace approxcc {
namespace {

struct Level {
  const TemplateParameterList* parameters = nullptr;
  llvm::ArrayRef<TemplateArgument> arguments;
};

std::optional<Level> levelOf(const DeclContext* scope) {
  if (const auto* function = dyn_cast<FunctionDecl>(scope);
      function && function->getPrimaryTemplate() && function->isTemplateInstantiation()) {
    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    const FunctionTemplateDecl* written = pattern && pattern->getDescribedFunctionTemplate()
                                              ? pattern->getDescribedFunctionTemplate()
                                              : function->getPrimaryTemplate();
    return Level{written->getTemplateParameters(), function->getTemplateSpecializationArgs()->asArray()};
  }
  const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(scope);
  if (!record || record->isExplicitSpecialization()) return std::nullopt;
  return Level{record->getTemplateInstantiationPattern()->getDescribedTemplateParams(),
               record->getTemplateInstantiationArgs().asArray()};
}

/// Finds out whether code at a region's start can name a type, and what must be declared for that.
struct Namer {
  const Subject& subject;
  std::vector<std::string> declarations;

  bool canName(const TemplateArgument& argument) {
    if (argument.getKind() == TemplateArgument::Type) return canName(argument.getAsType());
    return argument.getKind() == TemplateArgument::Integral;
  }

  bool canName(QualType type) {
    type = type.getCanonicalType();
    if (type->isPointerType() || type->isReferenceType()) return canName(type->getPointeeType());
    const TagDecl* tag = type->getAsTagDecl();
    if (!tag) return type->isBuiltinType();
    if (!tag->getIdentifier() || tag->getParentFunctionOrMethod() || tag->getAccess() == AS_private ||
        tag->getAccess() == AS_protected)
      return false;
    const auto* outer = dyn_cast<TagDecl>(tag->getDeclContext());
    if (outer && !canName(subject.context().getCanonicalTagType(outer))) return false;
    if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(tag))
      return subject.follows(specialization->getSpecializedTemplate()->getCanonicalDecl()) &&
             llvm::all_of(specialization->getTemplateArgs().asArray(),
                          [&](const TemplateArgument& argument) { return canName(argument); });
    if (subject.follows(tag->getCanonicalDecl())) return true;
    if (outer || tag->isEnum()) return false;
    std::string declaration = text("{0} {1};", tag->getKindName(), tag->getName());
    for (const DeclContext* scope = tag->getDeclContext(); scope; scope = scope->getParent())
      if (const auto* space = dyn_cast<NamespaceDecl>(scope))
        declaration = text("{0}namespace {1} {{ {2} }", space->isInline() ? "inline " : "", space->getName(),
                           declaration);
    declarations.push_back(declaration);
    return true;
  }
};

std::string testOf(const ASTContext& context, const TemplateBinding& binding) {
  if (binding.argument.getKind() == TemplateArgument::Type)
    return text("::approxcc::IsSame<{0}, {1}>::value", binding.name,
                qualifiedTypeName(context, binding.argument.getAsType()));
  const auto value =
      static_cast<std::int64_t>(binding.argument.getAsIntegral().extOrTrunc(64).getZExtValue());
  if (binding.argument.getIntegralType()->isSpecificBuiltinType(BuiltinType::Int))
    return text("{0} == {1}", binding.name, value);
  return text("static_cast<long long>({0}) == {1}", binding.name, value);
}

} // namespace

std::vector<TemplateBinding> templateBindings(const Subject& subject) {
  std::vector<Level> levels;
  for (const DeclContext* scope = subject.function; scope; scope = scope->getParent())
    if (const std::optional<Level> level = levelOf(scope)) levels.insert(levels.begin(), *level);
  // A member that is defined outside its class may give the class's parameters other names.
  const FunctionDecl* named = subject.namedFunction();
  const FunctionDecl* pattern = named ? named->getTemplateInstantiationPattern() : nullptr;
  for (unsigned i = 0, level = 0;
       pattern && i < pattern->getNumTemplateParameterLists() && level < levels.size(); ++i)
    if (!pattern->getTemplateParameterList(i)->empty())
      levels[level++].parameters = pattern->getTemplateParameterList(i);

  std::vector<TemplateBinding> bindings;
  for (const Level& level : levels)
    for (const auto& [parameter, argument] : llvm::zip(*level.parameters, level.arguments))
      bindings.push_back({parameter->isImplicit() ? "" : parameter->getNameAsString(), argument});
  return bindings;
}

std::string integerArgument(const ASTContext& context, const TemplateArgument& argument) {
  return text("static_cast<{0}>({1})", qualifiedTypeName(context, argument.getIntegralType()),
              llvm::toString(argument.getAsIntegral(), 10));
}

std::vector<InstantiationTest> instantiationTests(std::span<const Subject> instantiations) {
  std::vector<std::vector<TemplateBinding>> bindings;
  std::vector<Namer> namers;
  for (const Subject& subject : instantiations) {
    bindings.push_back(templateBindings(subject));
    namers.push_back({subject});
  }
  std::vector<InstantiationTest> tests(instantiations.size());
  for (std::size_t parameter = 0; !bindings.empty() && parameter < bindings.front().size(); ++parameter) {
    // A parameter is tested in all instantiations or in none, or one's test could hold in another.
    bool isTested = !bindings.front()[parameter].name.empty();
    for (std::size_t i = 0; i < tests.size(); ++i)
      isTested = isTested && namers[i].canName(bindings[i][parameter].argument);
    for (std::size_t i = 0; i < tests.size(); ++i) {
      tests[i].isComplete &= isTested;
      if (!isTested) continue;
      tests[i].condition += (tests[i].condition.empty() ? "" : " && ") +
                            testOf(instantiations[i].context(), bindings[i][parameter]);
      tests[i].declarations = namers[i].declarations;
    }
  }
  return tests;
}

} // namespace approxcc
