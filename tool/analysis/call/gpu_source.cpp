#include "analysis/call/host_source.h"

#include "analysis/call/probe.h"
#include "analysis/call/variables.h"
#include "analysis/frontend/call_sites.h"
#include "support/text_template.h"

#include <clang/Basic/CharInfo.h>

namespace approxcc {
namespace {

/// No object needs more.
constexpr std::uint64_t kAlignment = 128;

/// The probe follows the user's whole source, which nvcc compiles, so nothing is extracted.
class GpuProbe : public ProbeWriter {
public:
  using ProbeWriter::ProbeWriter;

  std::string write(const Site& site) {
    checkCallees();
    if (const CXXRecordDecl* thisClass = subject.thisClass()) reserve(context.getCanonicalTagType(thisClass));
    llvm::json::Object values = parts();
    llvm::json::Array& locals = *values.getArray("locals");
    const llvm::json::Array indices =
        asLines({site.block ? "uint3 blockIdx{}; dim3 gridDim;"
                            : "uint3 threadIdx{}, blockIdx{}; dim3 blockDim, gridDim;"});
    locals.insert(locals.begin(), indices.front());
    values["derived"] = asLines(derived());
    values["keeps"] = site.block
                          ? text("::approxcc::Block().gather({0}, {1})", site.block->gate, site.block->keeper)
                          : "true";
    if (site.block) {
      values.getArray("placements")
          ->push_back(asLines({text("approxcc_placement.prefer({0});", site.block->gate)}).front());
      // A gate that inputs decide may be shut for the row that placements are tried with.
      preferred += (executor.gate->sources & ~interface.helpers).none() ? 1 : 0;
    }
    const std::string probe = inOwnNamespace(renderTemplate("gpu_probe", std::move(values)));
    return renderTemplate("gpu_region", llvm::json::Object{{"words", asLines(macroNamesIn(probe))},
                                                           {"headers", headers()},
                                                           {"probe", probe},
                                                           {"probeName", probeName()},
                                                           {"needs", needs()}});
  }

private:
  /// The probe's own variables stand for the indices, and a callee would see the real ones.
  void checkCallees() const {
    for (const FunctionDecl* callee : executor.callees)
      forEachOwnNode(callee, [&](const Stmt* node) {
        const auto* property = dyn_cast<PseudoObjectExpr>(node);
        if (!property || subject.holds(node->getBeginLoc())) return;
        const std::string name = threadIndexName(calleeOf(property->getResultExpr()));
        if (!isReal(name)) fail("'{0}', which it calls, reads {1}", callee->getNameAsString(), name);
      });
  }

  [[nodiscard]] bool isReal(llvm::StringRef index) const {
    return executor.block && (index.starts_with("threadIdx.") || index.starts_with("blockDim."));
  }

  std::uint64_t reserve(QualType type) {
    return std::exchange(
        ownBytes, ownBytes + llvm::alignTo(context.getTypeSizeInChars(type).getQuantity(), kAlignment));
  }

  std::string blankVariable(const ValueDecl* variable, std::size_t /*number*/) override {
    const QualType type = variable->getType().getNonReferenceType().getUnqualifiedType();
    if (executor.block && executor.block->scratch.contains(dyn_cast<VarDecl>(variable)))
      return type->isIncompleteArrayType()
                 ? text("extern __shared__ decltype(::approxcc::Blank<{0}>::value) {1}[];", elementOf(type),
                        variable->getName())
                 : text("__shared__ decltype(::approxcc::Blank<{0}>::value) {1};",
                        qualifiedTypeName(context, type), variable->getName());
    if (type->isIncompleteArrayType())
      return text("auto* {0} = static_cast<{1}*>({2});", variable->getName(), elementOf(type), arena(0));
    return text("auto{0} {1} = approxcc_call.blank<{2}>({3});",
                variable->getType()->isScalarType() ? "" : "&", variable->getName(),
                qualifiedTypeName(context, type), reserve(type));
  }

  [[nodiscard]] std::string elementOf(QualType array) const {
    return qualifiedTypeName(context, context.getAsArrayType(array)->getElementType());
  }

  std::string arena(std::size_t /*slot*/) override { return text("approxcc_call.arena({0})", arenas++); }

  [[nodiscard]] std::optional<std::string> approach(std::size_t slot) const override {
    const std::string& code = outside.slots[slot].term.code.text;
    if (isReal(code)) return std::nullopt;
    return outside.objectOf(slot).isVariable ? "" : text("if (!approxcc_call.owns({0})) return;", code);
  }

  [[nodiscard]] std::vector<std::string> derived() const {
    std::vector<std::string> lines;
    for (const VarDecl* local : executor.block ? executor.block->derived : std::vector<const VarDecl*>())
      lines.push_back(
          text("{0} {1} = {2};",
               local->getType()->isScalarType() ? qualifiedTypeName(context, local->getType()) : "auto",
               local->getName(), tokens.spell(tokens.rangeOf(local->getInit()))));
    return lines;
  }

  /// Those of the user's, which the source may have defined after the region.
  [[nodiscard]] std::vector<std::string> macroNamesIn(llvm::StringRef code) const {
    std::set<std::string> names;
    for (llvm::StringRef rest = code; !rest.empty();) {
      const llvm::StringRef word = rest.take_while([](char c) { return isAsciiIdentifierContinue(c); });
      rest = rest.drop_front(std::max<std::size_t>(1, word.size()));
      const auto known = context.Idents.find(word);
      if (known != context.Idents.end() && known->second && known->second->hadMacroDefinition() &&
          !word.starts_with("_"))
        names.insert(word.str());
    }
    return {names.begin(), names.end()};
  }

  /// See sampling::Needs.
  [[nodiscard]] std::string needs() const {
    const auto isGlobal = [](const OuterObject& object) {
      return object.root && !object.root->getParentFunctionOrMethod();
    };
    const auto inputOf = [&](const char* size) {
      const auto found =
          llvm::find_if(interface.inputs, [&](const Input& input) { return input.code == size; });
      return executor.block && found != interface.inputs.end() ? found - interface.inputs.begin() : -1;
    };
    const bool usesUnsized =
        executor.block && llvm::any_of(executor.block->scratch, std::mem_fn(&VarDecl::hasExternalStorage));
    return text("{{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {{{7}, {8}, {9}}, {10}, {11}}", interface.inputs.size(),
                interface.outputs.size(), arenas, std::max(ownBytes, kAlignment), preferred,
                llvm::any_of(outside.objects, isGlobal), executor.block.has_value(), inputOf("blockDim.x"),
                inputOf("blockDim.y"), inputOf("blockDim.z"), usesUnsized, executor.loadsPastStores);
  }

  unsigned arenas = 0;
  /// `this` comes first.
  std::uint64_t ownBytes = 0;
};

} // namespace

void addGpuSource(Region& region, const Parsed& parsed, const Subject& subject, const Executor& executor,
                  const Interface& interface, Reach& reach) {
  try {
    region.gpuSource =
        GpuProbe(parsed, subject, executor, interface, reach, Dialect::Device).write(region.site);
  } catch (const Error& cause) {
    region.whyNotOnGpu = cause.what();
  }
}

} // namespace approxcc
