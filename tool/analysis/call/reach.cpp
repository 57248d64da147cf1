#include "analysis/call/reach.h"

#include "analysis/frontend/templates.h"

namespace approxcc {

Reach::Reach(const Subject& subject) : context(subject.context()) {
  ShouldVisitImplicitCode = true;
  for (const TemplateBinding& binding : templateBindings(subject)) add(binding.argument);
  if (subject.form == RegionForm::Function) add(subject.function->getReturnType());
  TraverseStmt(subject.code);
}

void Reach::add(const Decl* declaration) {
  if (!declaration ||
      isa<TemplateTypeParmDecl, NonTypeTemplateParmDecl, TemplateTemplateParmDecl, NamespaceDecl>(
          declaration))
    return;
  if (const auto* function = dyn_cast<FunctionDecl>(declaration); function && function->isDefined())
    declaration = function->getDefinition();
  if (const auto* tag = dyn_cast<TagDecl>(declaration); tag && tag->getDefinition())
    declaration = tag->getDefinition();
  if (const auto* variable = dyn_cast<VarDecl>(declaration);
      variable && variable->getInitializingDeclaration())
    declaration = variable->getInitializingDeclaration();
  const bool library = isLibrary(declaration);
  if (!(library ? libraryDeclarations : userDeclarations).insert(declaration)) return;

  // A library's template may hold the user's types, and call the user's functions through them.
  if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
    for (const TemplateArgument& argument : specialization->getTemplateArgs().asArray()) add(argument);
  if (!library) addParts(declaration);
}

void Reach::addParts(const Decl* declaration) {
  if (const auto* outer = dyn_cast<TagDecl>(declaration->getDeclContext())) add(outer);
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
    calledPatterns.insert(patternOf(function)->getCanonicalDecl());
    if (const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs())
      for (const TemplateArgument& argument : arguments->asArray()) add(argument);
    ConstDynamicRecursiveASTVisitor::TraverseDecl(function);
  } else if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
    add(variable->getType());
    if (isCompileTimeConstant(variable)) ConstDynamicRecursiveASTVisitor::TraverseDecl(variable);
  } else if (const auto* record = dyn_cast<CXXRecordDecl>(declaration); record && record->hasDefinition()) {
    for (const CXXBaseSpecifier& base : record->bases()) add(base.getType());
    for (const FieldDecl* field : record->fields()) add(field->getType());
  } else if (const auto* alias = dyn_cast<TypedefNameDecl>(declaration)) {
    add(alias->getUnderlyingType());
  } else if (const auto* shadow = dyn_cast<UsingShadowDecl>(declaration)) {
    add(shadow->getTargetDecl());
  } else if (const auto* binding = dyn_cast<BindingDecl>(declaration)) {
    add(binding->getType());
  }
}

void Reach::add(QualType type) {
  if (!type.isNull()) TraverseType(type.getCanonicalType());
}

void Reach::add(const TemplateArgument& argument) {
  if (argument.getKind() == TemplateArgument::Type) add(argument.getAsType());
  if (argument.getKind() == TemplateArgument::Integral) add(argument.getIntegralType());
  if (argument.getKind() == TemplateArgument::Declaration) add(argument.getAsDecl());
  if (argument.getKind() == TemplateArgument::Pack)
    for (const TemplateArgument& element : argument.pack_elements()) add(element);
}

void Reach::addDestructor(QualType type) {
  for (const CXXDestructorDecl* destructor : destructorsOf(type)) add(destructor);
}

/// Of a function that nothing calls, only the signature counts.
bool Reach::TraverseDecl(const Decl* declaration) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(declaration);
  if (!function || function->getParentFunctionOrMethod())
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  if (function->isImplicit()) return true;
  if (calls(function)) return ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  return !function->getTypeSourceInfo() || TraverseTypeLoc(function->getTypeSourceInfo()->getTypeLoc());
}

bool Reach::VisitExpr(const Expr* expression) {
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) {
    add(name->getDecl());
    if (isa<UsingShadowDecl>(name->getFoundDecl())) add(name->getFoundDecl());
  } else if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    add(member->getMemberDecl());
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(expression)) {
    add(construction->getConstructor());
    addDestructor(construction->getType());
  } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(expression)) {
    defaults.insert(argument->getExpr());
  } else if (const auto* initialiser = dyn_cast<CXXDefaultInitExpr>(expression)) {
    defaults.insert(initialiser->getExpr());
  } else if (const auto* lookup = dyn_cast<UnresolvedLookupExpr>(expression);
             lookup && lookup->hasExplicitTemplateArgs()) {
    for (const NamedDecl* candidate : lookup->decls()) add(candidate);
  } else if (isa<CXXBindTemporaryExpr>(expression)) {
    addDestructor(expression->getType());
  } else if (isa<UnaryExprOrTypeTraitExpr>(expression) && !expression->isInstantiationDependent()) {
    if (const std::optional<llvm::APSInt> size = expression->getIntegerConstantExpr(context))
      sizes.push_back(size->getZExtValue());
  } else if (isa<CXXThisExpr>(expression)) {
    add(expression->getType());
  }
  return true;
}

bool Reach::VisitValueDecl(const ValueDecl* declaration) {
  add(declaration->getType());
  if (isa<VarDecl>(declaration) && !isa<ParmVarDecl>(declaration)) addDestructor(declaration->getType());
  return true;
}

bool Reach::VisitType(const Type* type) {
  if (const auto* tag = dyn_cast<TagType>(type)) add(tag->getDecl());
  if (const auto* alias = dyn_cast<TypedefType>(type)) add(alias->getDecl());
  if (const auto* used = dyn_cast<UsingType>(type)) add(used->getDecl());
  if (const auto* specialization = dyn_cast<TemplateSpecializationType>(type)) {
    add(specialization->getTemplateName().getAsTemplateDecl());
    add(specialization->getTemplateName().getAsUsingShadowDecl());
    add(QualType(type, 0)->getAsTagDecl());
  }
  return true;
}

} // namespace approxcc
