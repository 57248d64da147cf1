#include "analysis/call/probe.h"

#include "analysis/call/host_source.h"
#include "analysis/call/variables.h"
#include "analysis/frontend/templates.h"
#include "ir/value_headers.h"

namespace approxcc {
namespace {

std::size_t firstOf(const Sources& sources) {
  return *llvm::find_if(llvm::seq(kMaxSources), [&](std::size_t slot) { return sources[slot]; });
}

} // namespace

llvm::json::Array ProbeWriter::asLines(const std::vector<std::string>& lines) {
  llvm::json::Array result;
  for (const std::string& line : lines)
    result.push_back(llvm::json::Object{{"line", llvm::json::fixUTF8(line)}});
  return result;
}

llvm::json::Object ProbeWriter::parts() {

  const CXXRecordDecl* thisClass = subject.thisClass();
  if (thisClass && thisClass->getParentFunctionOrMethod()) fail("it lies in a local class");
  if (const TagDecl* result = subject.function->getReturnType()->getAsTagDecl();
      result && subject.holds(result->getLocation()))
    fail("its result is of a local class");
  reach.add(thisClass);
  if (executor.firstReturn) reach.add(subject.function->getReturnType());

  llvm::json::Object probe{{"locals", asLines(locals())},
                           {"placements", asLines(placements())},
                           {"call", llvm::json::fixUTF8(call())}};
  probe["base"] = thisClass ? ": " + qualifiedTypeName(context, context.getCanonicalTagType(thisClass)) : "";
  llvm::json::Array targets;
  llvm::json::Array results;
  for (const auto& [index, output] : llvm::enumerate(interface.outputs)) {
    const std::string address = output.condition.empty()
                                    ? "&" + output.code
                                    : text("({0}) ? &{1} : nullptr", output.condition, output.code);
    (output.isReturned ? results : targets)
        .push_back(llvm::json::Object{
            {"index", std::to_string(index)}, {"code", output.code}, {"address", address}});
  }
  probe["targets"] = std::move(targets);
  probe["results"] = std::move(results);

  return probe;
}

std::string ProbeWriter::inOwnNamespace(const std::string& probe) const {
  return inNamespacesOf(subject.function->getEnclosingNamespaceContext(), probe);
}

llvm::json::Array ProbeWriter::headers() const {
  const std::set<std::string> names = headersOf(interface.inputs, interface.outputs);
  return asLines({names.begin(), names.end()});
}

std::string ProbeWriter::probeName() const {
  return qualifierOf(subject.function->getEnclosingNamespaceContext()).substr(2) + "approxcc_probe";
}

std::vector<std::string> ProbeWriter::locals() {
  std::vector<std::string> lines;
  for (const auto& [name, argument] : templateBindings(subject)) {
    if (name.empty()) continue;
    const CXXRecordDecl* record =
        argument.getKind() == TemplateArgument::Type ? argument.getAsType()->getAsCXXRecordDecl() : nullptr;
    if (record && record->isLambda()) fail("its template argument '{0}' is a lambda", name);
    if (argument.getKind() == TemplateArgument::Type)
      lines.push_back(text("using {0} = {1};", name, qualifiedTypeName(context, argument.getAsType())));
    else if (argument.getKind() == TemplateArgument::Integral)
      lines.push_back(text("static constexpr auto {0} = {1};", name, integerArgument(context, argument)));
    else
      fail("its template argument '{0}' is neither a type nor an integer", name);
  }
  std::map<std::size_t, std::string> byPosition;
  reach.forEachUserDeclaration([&](const Decl* declaration) {
    if (isAround(declaration)) declare(declaration, byPosition);
  });
  for (const DeclContext* scope = subject.function; scope; scope = scope->getParent())
    if (scope->isFunctionOrMethod())
      for (const Decl* declaration : scope->decls())
        if (isa<UsingDirectiveDecl>(declaration) && isAround(declaration)) declare(declaration, byPosition);
  llvm::append_range(lines, llvm::make_second_range(byPosition));
  return lines;
}

bool ProbeWriter::isAround(const Decl* declaration) const {
  const DeclContext* owner = declaration->getLexicalDeclContext();
  return owner->isFunctionOrMethod() && owner->Encloses(subject.function) && subject.follows(declaration);
}

void ProbeWriter::declare(const Decl* declaration, std::map<std::size_t, std::string>& byPosition) {
  const auto* value = isa<VarDecl, BindingDecl>(declaration) ? cast<ValueDecl>(declaration) : nullptr;
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (executor.block && llvm::is_contained(executor.block->derived, variable)) return;
  const CXXRecordDecl* record = value ? value->getType().getNonReferenceType()->getAsCXXRecordDecl()
                                      : dyn_cast<CXXRecordDecl>(declaration);
  const bool isLambda = record && record->isLambda();
  if (isLambda && !value) return;
  if (isLambda &&
      (record->capture_size() > 0 || !variable || isa<ParmVarDecl>(variable) || !variable->hasInit()))
    fail("it calls the lambda '{0}'", value->getName());
  const std::size_t position = tokens.positionOf(declaration->getLocation());
  if (isLambda) {
    reach.TraverseStmt(variable->getInit());
    byPosition[position] =
        text("auto {0} = {1};", value->getName(), tokens.spell(tokens.rangeOf(variable->getInit())));
  } else if (value && !(variable && isCompileTimeConstant(variable))) {
    byPosition[position] = blankVariable(value, position);
  } else {
    // The whole statement, so the constants that are declared beside this one come with it.
    if (const auto* shadow = dyn_cast<UsingShadowDecl>(declaration)) declaration = shadow->getIntroducer();
    TokenRange range = tokens.rangeOf(declaration);
    range.begin = tokens.startAround(range.begin);
    reach.TraverseDecl(declaration);
    std::string& known = byPosition[range.begin];
    if (std::string spelt = tokens.spell(range) + ";"; spelt.size() > known.size()) known = std::move(spelt);
  }
}

std::vector<std::string> ProbeWriter::placements() {
  std::vector<std::string> lines;
  std::vector<std::string> last;
  for (const auto& [number, slot] : llvm::enumerate(outside.slots)) {
    const OuterObject& object = outside.objects[slot.object];
    const std::string& code = slot.term.code.text;
    const std::size_t input = llvm::find(interface.inputSlots, number) - interface.inputSlots.begin();
    const bool isInput = input < interface.inputSlots.size();
    if (slot.isNullTest && isInput)
      last.push_back(text("if (approxcc_inputs[{0}] == 0) approxcc_placement.aim({1}, nullptr);", input,
                          object.base.code.text));
    if (slot.type->isReferenceType()) fail("it uses the reference member '{0}'", slot.term.name.text);
    const std::optional<std::string> first = slot.isNullTest ? std::nullopt : approach(number);
    if (!first) continue;
    if (!first->empty()) lines.push_back(*first);
    if (object.isVariable && object.isSequence)
      lines.push_back(
          text("approxcc_placement.requireWithin({0}, {1}); if (!approxcc_placement.valid()) return;", code,
               outside.objects[object.origin].base.code.text));
    if (isInput)
      lines.push_back(
          text("approxcc_placement.set({0}, approxcc_inputs[{1}]);", interface.inputs[input].code, input));
    else if (slot.type->isPointerType())
      lines.push_back(text("approxcc_placement.aim({0}, {1});", code, arena(number)));
    else if (interface.helpers[number])
      lines.push_back(text("approxcc_placement.guess({0});", code));
    else if (!slot.writes.empty())
      lines.push_back(text("approxcc_placement.claim({0});", code));
  }
  for (const Conjunct& condition : interface.writeConditions) {
    if (executor.block && (condition.sources & outside.threadSources()).any()) continue;
    const Sources guessed = condition.sources & interface.helpers;
    preferred += guessed == condition.sources ? 1 : 0;
    if (guessed == condition.sources)
      lines.push_back(text("approxcc_placement.prefer({0});", condition.code));
    // One guess would leave inputs unsampled for which another guess writes the output.
    else if (guessed.any())
      fail("'{0}' decides with its inputs whether it writes an output; name that in in(), with a range",
           outside.nameOf(firstOf(guessed)));
  }
  llvm::append_range(lines, last);
  return lines;
}

std::string ProbeWriter::call() const {
  const std::string code = tokens.spell(tokens.rangeOf(subject.code), dialect);
  if (subject.form == RegionForm::Statement && !executor.firstReturn) return code + ";";
  const QualType type = subject.function->getReturnType();
  if (type->isVoidType()) return text("[&] {0}();", code);
  return text("struct {{ {0} value; } approxcc_result{{[&]() -> {0} {{ {1}; }()};",
              qualifiedTypeName(context, type), code);
}

} // namespace approxcc
