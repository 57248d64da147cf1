#include "analysis/call/executor.h"

namespace approxcc {

Executor::Executor(const Parsed& parsed, const Subject& subject, Expectation expectation,
                   std::optional<BlockScope> block)
    : block(std::move(block)), trace(parsed, subject), layout(subject.context(), trace),
      memory(subject, layout, trace), subject(subject), context(subject.context()),
      expectation(std::move(expectation)) {}

Executor::Frame& Executor::enterRegion() {
  trace.here = subject.code->getBeginLoc();
  Frame& top = frames.emplace_back();
  top.function = subject.function;
  top.result = result = memory.allocate();
  if (subject.thisClass()) top.self = Scalar::pointer(memory.outside.self());
  return top;
}

void Executor::run() {
  Frame& top = enterRegion();
  if (subject.form == RegionForm::Function) {
    // Local copies, so that the function may change its parameters or look at their bits.
    for (const ParmVarDecl* parameter : subject.function->parameters()) {
      if (!parameter->isReferenced() || !parameter->getType()->isScalarType()) continue;
      const Scalar copy = top.variables[parameter] = memory.allocate();
      trace.attempt([&] {
        memory.copy(copy, Scalar::pointer(memory.outside.variable(parameter)), parameter->getType());
      });
    }
  }
  if (block)
    for (const VarDecl* variable : block->derived) declare(variable);

  execute(subject.code);
  trace.attempt([&] {
    if (firstReturn && state().isReachable)
      refuseAt(*firstReturn,
               "it jumps out of the region on some paths only; set a variable in the region and return after "
               "it, or annotate the whole function");
  });
  rejoin(top.returns, {}, true);
  if (!state().isReachable && trace.causes.empty()) trace.attempt([&] { trace.refuse("it never ends"); });
}

std::vector<std::size_t> Executor::slotsOf(const Expr* lvalue) {
  enterRegion();
  const Scalar pointer = evaluate(lvalue);
  std::vector<std::size_t> slots;
  trace.attempt([&] { slots = memory.slotsAt(pointer, lvalue->getType()); });
  return trace.causes.empty() ? slots : std::vector<std::size_t>();
}

Scalar Executor::readThreadIndex(const std::string& name) {
  const Scalar index = Scalar::pointer(memory.outside.threadIndex(name));
  visits.note(nullptr, index.targets);
  return memory.load(index, context.UnsignedIntTy);
}

bool Executor::attempt(const Stmt* code, llvm::function_ref<void()> work) {
  const OuterVisits::Path path = visits.current();
  if (!refused.empty() && refused.contains({path, code})) return false;
  const std::size_t depth = frames.size();
  const std::size_t loops = frame().exits.size();
  const std::size_t turns = state().route.size();
  if (trace.attempt(work)) return true;

  frames.resize(depth);
  trace.calls.resize(depth - 1);
  frame().exits.resize(loops);
  state().route.resize(std::min(turns, state().route.size()));
  visits.returnTo(path);
  refused.emplace(path, code);
  return false;
}

Scalar Executor::standIn(const Expr* expression) {
  if (const auto* invocation = dyn_cast<CallExpr>(expression))
    for (const Expr* argument : invocation->arguments()) evaluate(argument);
  const QualType type = expression->getType();
  if (expression->isGLValue() || !type->isArithmeticType()) return Memory::nowhere();
  return memory.unknown(type->isIntegerType() ? context.IntTy : context.FloatTy);
}

} // namespace approxcc
