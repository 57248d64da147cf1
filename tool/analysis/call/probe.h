#pragma once

#include "analysis/call/interface.h"
#include "analysis/call/reach.h"

namespace approxcc {

/// Writes the function that gives a region its surroundings and runs it alone. Throws Error where it cannot.
class ProbeWriter {
public:
  ProbeWriter(const Parsed& parsed, const Subject& subject, const Executor& executor,
              const Interface& interface, Reach& reach, Dialect dialect)
      : parsed(parsed), subject(subject), executor(executor), interface(interface), reach(reach),
        dialect(dialect) {}
  ProbeWriter(const ProbeWriter&) = delete;
  ProbeWriter& operator=(const ProbeWriter&) = delete;
  virtual ~ProbeWriter() = default;

protected:
  /// The values that the probe's templates have in common.
  llvm::json::Object parts();
  [[nodiscard]] std::string inOwnNamespace(const std::string& probe) const;
  [[nodiscard]] std::string probeName() const;
  [[nodiscard]] llvm::json::Array headers() const;
  static llvm::json::Array asLines(const std::vector<std::string>& lines);

  /// Declares a variable of the function around the region, with no value. `number` is its own.
  virtual std::string blankVariable(const ValueDecl* variable, std::size_t number) = 0;
  /// Memory for the pointer in that slot to lead to.
  virtual std::string arena(std::size_t slot) = 0;
  /// What must run before a slot is touched, or nothing if the probe leaves it as it is.
  [[nodiscard]] virtual std::optional<std::string> approach(std::size_t slot) const = 0;

  const Parsed& parsed;
  const Subject& subject;
  const Executor& executor;
  const Interface& interface;
  Reach& reach;
  const Dialect dialect;
  const TokenStream& tokens = parsed.tokens;
  const ASTContext& context = subject.context();
  const Outside& outside = executor.memory.outside;
  /// How many conditions the placements prefer.
  unsigned preferred = 0;

private:
  /// Declares what the region uses of the templates and functions around it.
  std::vector<std::string> locals();
  [[nodiscard]] bool isAround(const Decl* declaration) const;
  void declare(const Decl* declaration, std::map<std::size_t, std::string>& byPosition);
  /// Slots are numbered as they are met, so each is set after those that its address needs.
  std::vector<std::string> placements();
  [[nodiscard]] std::string call() const;
};

} // namespace approxcc
