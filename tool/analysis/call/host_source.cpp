#include "analysis/call/host_source.h"

#include "analysis/call/probe.h"
#include "support/text_template.h"

namespace approxcc {
namespace {

class HostProbe : public ProbeWriter {
public:
  using ProbeWriter::ProbeWriter;

  std::string write() {
    if (executor.block) fail("a whole block computes it");
    if (executor.usesAssembly) fail("it has inline assembly");
    const std::string probe = inOwnNamespace(renderTemplate("host_probe", parts()));
    return renderTemplate(
        "host_region",
        llvm::json::Object{{"declarations", llvm::json::fixUTF8(extractDeclarations(parsed, reach))},
                           {"headers", headers()},
                           {"probe", probe},
                           {"probeName", probeName()}});
  }

private:
  std::string blankVariable(const ValueDecl* variable, std::size_t number) override {
    const QualType type = variable->getType().getNonReferenceType().getUnqualifiedType();
    if (type->isIncompleteArrayType())
      return text("auto* {0} = static_cast<{1}*>(::approxcc::host::arena<-{2}>());", variable->getName(),
                  qualifiedTypeName(context, context.getAsArrayType(type)->getElementType()), number);
    return text("auto{0} {1} = ::approxcc::host::blank<{2}, {3}>();", type->isScalarType() ? "" : "&",
                variable->getName(), qualifiedTypeName(context, type), number);
  }

  std::string arena(std::size_t slot) override { return text("::approxcc::host::arena<{0}>()", slot); }
  [[nodiscard]] std::optional<std::string> approach(std::size_t /*slot*/) const override { return ""; }
};

} // namespace

void addHostSource(Region& region, const Parsed& parsed, const Subject& subject, const Executor& executor,
                   const Interface& interface, Reach& reach) {
  try {
    region.hostSource = HostProbe(parsed, subject, executor, interface, reach, Dialect::Plain).write();
  } catch (const Error& cause) {
    region.whyNotOnHost = cause.what();
  }
}

} // namespace approxcc
