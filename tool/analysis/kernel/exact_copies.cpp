#include "analysis/kernel/exact_copies.h"

#include "analysis/kernel/source_text.h"

namespace approxcc {
namespace {

std::string nameOfCopy(const FunctionDecl* function) {
  return text("approxcc_exact_{0}", function->getIdentifier() ? function->getName() : "call");
}

/// The definition and the declarations before it, in their order.
std::vector<const FunctionDecl*> declarationsOf(const FunctionDecl* function) {
  std::vector<const FunctionDecl*> declarations;
  for (; function; function = function->getPreviousDecl())
    declarations.insert(declarations.begin(), function);
  return declarations;
}

bool hasSpecialisation(const FunctionDecl* function) {
  const auto isSpecialised = [](const FunctionDecl* one) {
    return one->getTemplateSpecializationKind() == TSK_ExplicitSpecialization;
  };
  const FunctionTemplateDecl* described = function->getDescribedFunctionTemplate();
  return isSpecialised(function) || (described && llvm::any_of(described->specializations(), isSpecialised));
}

bool hasStaticVariable(const FunctionDecl* function) {
  return anyNode(function->getBody(), [](const Stmt* node) {
    return llvm::any_of(variablesDeclaredBy(node), [](const VarDecl* variable) {
      return (variable->isStaticLocal() || isShared(variable)) && !variable->getType().isConstQualified();
    });
  });
}

void editHeader(const Parsed& parsed, const FunctionDecl* definition, const DeclarationTokens& parts,
                bool isFirst, TokenEdits& edits) {
  const bool isMember = isa<CXXMethodDecl>(definition);
  edits.eraseAttributes(parsed, {parts.begin, parts.body});
  for (const std::size_t position : llvm::seq(parts.specifiers, parts.name))
    if (parsed.tokens[position].isOneOf(tok::kw_inline, tok::kw_extern, tok::kw___noinline__) ||
        (parsed.tokens.is(position, tok::kw_static) && !isMember))
      edits.erase({position, position + 1});
  const char* inlining = definition->hasAttr<NoInlineAttr>()       ? "__attribute__((noinline)) inline"
                         : definition->hasAttr<AlwaysInlineAttr>() ? "__forceinline__"
                                                                   : "inline";
  edits.before[parts.specifiers] = text("{0}{1}__device__ {2}{3}", isFirst && !isMember ? "static " : "",
                                        definition->hasAttr<CUDAHostAttr>() ? "__host__ " : "", inlining,
                                        edits.instead.contains(parts.specifiers) ? "" : " ");
  edits.erase({parts.name, parts.leftParenthesis});
  edits.instead[parts.name] = nameOfCopy(definition);
}

} // namespace

void ExactCopies::checkCallee(const FunctionDecl* callee, std::size_t calledAt) const {
  const auto refuse = [&](const char* what) {
    obstruct(parsed, callee->getLocation(), "'{0}' {1}", callee->getNameAsString(), what);
  };
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (hasSpecialisation(callee)) refuse("has a specialisation");
  if (method && method->isVirtual()) refuse("is virtual");
  if (hasStaticVariable(callee)) refuse("has a static or shared variable");
  const std::vector<const FunctionDecl*> declarations = declarationsOf(callee);
  for (const FunctionDecl* declaration : declarations) {
    const DeclarationTokens parts = tokensOf(parsed, declaration);
    if (!method && declaration == declarations.front() && parts.end > calledAt)
      refuse("is declared after the call");
  }
}

ExactCopies::Renaming ExactCopies::renamingOf(const CallEdge& edge) const {
  const auto refuse = [&](const char* message) { obstruct(parsed, edge.call->getExprLoc(), message); };
  const FunctionDecl* callee = patternOf(edge.callee);
  const auto* call = dyn_cast<CallExpr>(edge.call);
  if (isLambdaCallOperator(callee)) refuse("a lambda cannot be copied");
  if (isLibrary(edge.caller) || isLibrary(callee)) refuse("it goes through a library");
  if (!call || (!callee->getIdentifier() && callee->getOverloadedOperator() != OO_Call))
    refuse("a constructor or an operator cannot be copied");
  const auto callees = graph.calleesAt.find(call->getEndLoc());
  if (callees == graph.calleesAt.end() || callees->second != std::set{callee})
    refuse("the same words also call another function");

  // A functor has no name of its own in a call, so the copy's goes after the object's.
  const bool isFunctor = isa<CXXOperatorCallExpr>(call);
  const Expr* written = (isFunctor ? call->getArg(0) : call->getCallee())->IgnoreImpCasts();
  const auto* name = dyn_cast<DeclRefExpr>(written);
  const auto* member = dyn_cast<MemberExpr>(written);
  if (!name && !member) refuse("it does not name its function plainly");
  const std::size_t position = parsed.tokens.positionOf(name ? name->getLocation() : member->getMemberLoc());
  const std::string word = parsed.tokens.spellingOf(position);
  const bool isImported =
      isa<UsingShadowDecl>(name ? name->getFoundDecl() : member->getFoundDecl().getDecl());
  const bool isPlain = name && !name->hasQualifier() && !isa<CXXMethodDecl>(callee);
  if (isFunctor ? !parsed.tokens.is(position + 1, tok::l_paren)
                : word != callee->getNameAsString() || (isImported && !isPlain))
    refuse("it does not name its function plainly");
  checkCallee(callee, position);
  const std::string prefix = isFunctor ? word + "."
                             : isPlain ? parsed.tokens.gapAfterColon(position) + qualifierOf(callee)
                                       : "";
  return {position, prefix + nameOfCopy(callee), callee};
}

std::string ExactCopies::obstacleTo(const CallEdge& edge) {
  const auto [known, isNew] = obstacles.try_emplace(edge.call);
  try {
    if (isNew) std::ignore = renamingOf(edge);
  } catch (const Refusal& refusal) {
    known->second = refusal.what();
  }
  return known->second;
}

void ExactCopies::add(const CallEdge& edge) {
  if (!renamings.contains(edge.call->getEndLoc()))
    renamings.emplace(edge.call->getEndLoc(), renamingOf(edge));
}

void ExactCopies::addCopy(const FunctionDecl* function, FunctionSet& copied,
                          std::vector<Addition>& additions) const {
  if (!copied.insert(function).second) return;
  const std::vector<const FunctionDecl*> declarations = declarationsOf(function);
  for (const FunctionDecl* declaration : declarations) {
    const DeclarationTokens parts = tokensOf(parsed, declaration);
    TokenEdits edits;
    editHeader(parsed, function, parts, declaration == declarations.front(), edits);
    if (declaration == function) edits.keepMeaningOfBody(parsed, function);
    for (const Renaming& inner : llvm::make_second_range(renamings)) {
      if (inner.position <= parts.name || inner.position >= parts.end) continue;
      edits.instead[inner.position] =
          (parsed.tokens.is(inner.position - 1, tok::colon) ? " " : "") + inner.code;
      addCopy(inner.callee, copied, additions);
    }
    additions.push_back({parts.place, copyOf(parsed, {parts.begin, parts.end}, edits)});
  }
}

Redirection ExactCopies::redirectionOf(const CallEdge& edge) const {
  const Renaming& renaming = renamings.at(edge.call->getEndLoc());
  Redirection redirection{.name = landmarkAt(parsed, renaming.position), .code = renaming.code};
  const SourceManager& sources = parsed.sources();
  const SourceLocation name = parsed.tokens.locationOf(renaming.position);
  if (sources.getFileLoc(name) == sources.getSpellingLoc(name))
    redirection.offset = sources.getFileOffset(sources.getFileLoc(name));
  FunctionSet copied;
  addCopy(renaming.callee, copied, redirection.additions);
  return redirection;
}

} // namespace approxcc
