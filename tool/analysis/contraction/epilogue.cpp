#include "analysis/contraction/epilogue.h"

#include "analysis/contraction/complex_types.h"
#include "analysis/contraction/launch_values.h"
#include "analysis/contraction/movability.h"

namespace approxcc::contraction {
namespace {

std::set<const VarDecl*> variablesIn(const Stmt* root) {
  std::set<const VarDecl*> variables;
  forEachNode(root, [&](const Stmt* node) {
    if (const VarDecl* variable = variableNamedBy(node)) variables.insert(variable);
  });
  return variables;
}

/// A piece is a statement or a brace. One that only computes what it defines can go if nothing else names that.
void removeUnused(std::vector<Step>& pieces) {
  const auto isUsed = [&](const std::string& name) {
    return name == kEverything || llvm::any_of(pieces, [&](const Step& other) {
             return other.defines != Names{name} && namesIn(other.code).contains(name);
           });
  };
  for (std::size_t count = 0; count != pieces.size();) {
    count = pieces.size();
    std::vector<Step> used;
    llvm::copy_if(pieces, std::back_inserter(used), [&](const Step& piece) {
      return piece.defines.size() != 1 || isUsed(*piece.defines.begin());
    });
    pieces = std::move(used);
  }
}

void checkOutput(const KernelCode& kernel, const Reduction& reduction, const Expr* output) {
  const std::set<const VarDecl*> used = variablesIn(output);
  forEachNode(kernel.body(), [&](const Stmt* node) {
    for (const Expr* target : targetsOf(node))
      if (const VarDecl* written = ownerOf(target);
          written && written->hasLocalStorage() && used.contains(written) &&
          kernel.rangeOf(node).begin >= kernel.rangeOf(output).begin)
        kernel.refuse(node, "it changes '{0}' after its first store, and a matrix region has one output",
                      written->getNameAsString());
  });
  if (!realTypeOf(reduction.isPair ? storedTypeOf(output) : output->getType()))
    kernel.refuse(output, "its output is not a float, a double, a half or a bfloat16");
}

struct EpilogueWriter {
  const KernelCode& kernel;
  const Reduction& reduction;
  const EpilogueRequest& request;
  const std::vector<const Expr*> stored = findOutputs(kernel, reduction);
  const llvm::SmallVector<Code, 0> outputs =
      llvm::map_to_vector<0>(stored, [this](const Expr* one) { return kernel.codeOf(one); });
  const std::vector<const Expr*> mirrors = findMirrors(kernel, reduction);
  bool hasStored = false;
  /// Variables that have no value here.
  Names unknown;
  std::vector<Step> pieces;
  Epilogue result;

  Epilogue write() {
    if (request.isStated) unknown = {"threadIdx", "blockIdx"};
    if (request.isStated) unknown.insert(kCoordinates.begin(), kCoordinates.end());
    for (const Code& output : outputs) checkUsesOfSum(kernel, reduction, output);
    if (reduction.isPair) result.code = partOutputs();
    add(kernel.body());
    // Each element of the tiled kernel would add to its own old value, and not to its mirror image's.
    if (!mirrors.empty() && (!request.isStated || result.readsOldOutput))
      kernel.refuse(mirrors.front(),
                    "a thread copies its output to a second element, and a matrix region has one output");
    removeUnused(pieces);
    for (const Step& piece : pieces) result.code += piece.code;
    return result;
  }

  /// Each column of a pair runs the whole epilogue, and keeps one of the two numbers that it stores.
  [[nodiscard]] Code partOutputs() const {
    const std::string part = kernel.nameOf(storedTypeOf(stored.front()));
    if (const QualType type = stored.front()->getType(); !realTypeOf(type))
      return token(text("::approxcc::matrix::PartOutput<{0}, {1}> approxcc_out0(approxcc_out, {2})",
                        kernel.nameOf(type.getUnqualifiedType()), part, kPartName)) +
             code(";");
    Code all = token(text("::approxcc::matrix::Output<{0}> approxcc_other", part)) + code(";");
    for (std::size_t i = 0; i < outputs.size(); ++i)
      all += token(text("auto& approxcc_out{0} = {1} == {0} ? approxcc_out : approxcc_other", i, kPartName)) +
             code(";");
    return all;
  }

  void add(const Stmt* statement) {
    statement = bare(statement);
    if (statement == reduction.nest) return addSum();
    if (isa<NullStmt>(statement) || isBarrier(statement) || llvm::is_contained(mirrors, statement)) return;
    if (isLaunchAssertion(kernel, statement)) return;
    if (const auto* loop = dyn_cast<ForStmt>(statement);
        loop && (loop == kernel.strideLoop() || (request.isStated && contains(loop, reduction.nest))))
      return addOuterLoop(loop);
    if (isa<CompoundStmt>(statement)) return addBlock(statement);
    if (const IfStmt* branch = asPlainIf(statement)) return addBranch(branch);
    if (contains(statement, reduction.nest))
      kernel.refuse(statement, "its sum lies in a statement that is neither a block nor a plain `if`");
    if (const auto* declaration = dyn_cast<DeclStmt>(statement)) return addDeclaration(declaration);

    Step piece{rewritten(kernel.statementOf(statement))};
    const Writes writes = writesOf(statement);
    const auto isGiven = [&](const VarDecl* variable) {
      return request.known.contains(variable->getNameAsString());
    };
    forgetOldValue(statement);
    if (!isKnown(piece.code) || llvm::any_of(writes.variables, isGiven))
      return leaveOut(statement, piece.code);
    checkMovable(kernel, statement);
    if (writes.stores.empty() && !mayLeave(statement))
      for (const VarDecl* variable : writes.variables) piece.defines.insert(variable->getNameAsString());
    pieces.push_back(piece);
  }

  /// `index = row * width + column;` does not need what the loop left there.
  void forgetOldValue(const Stmt* statement) {
    const auto* assignment = dyn_cast<BinaryOperator>(statement);
    if (request.isStated || !assignment || assignment->getOpcode() != BO_Assign) return;
    const auto* target = dyn_cast<DeclRefExpr>(assignment->getLHS());
    const auto* variable = target ? dyn_cast<VarDecl>(target->getDecl()) : nullptr;
    if (variable && variable->hasLocalStorage() && variable->getType()->isArithmeticType() &&
        !isShared(variable) && isKnown(kernel.codeOf(assignment->getRHS())))
      unknown.erase(variable->getNameAsString());
  }

  /// What it overwrites is known to its own end only, since it may not run.
  void addBlock(const Stmt* statement) {
    const Names unknownBefore = unknown;
    pieces.push_back({code("{")});
    for (const Stmt* child : isa<CompoundStmt>(statement) ? childrenOf(statement) : std::vector{statement})
      add(child);
    unknown.insert(unknownBefore.begin(), unknownBefore.end());
    pieces.push_back({code("}")});
  }

  /// The stated indices, or the digits of a flattened one, say which of its rounds makes this output.
  void addOuterLoop(const ForStmt* loop) {
    const auto forget = [&](const VarDecl* variable) {
      const std::string name = variable->getNameAsString();
      if (request.isStated && variable != reduction.variable && !request.known.contains(name))
        unknown.insert(name);
    };
    llvm::for_each(writesOf(loop).variables, forget);
    pieces.push_back({code("do {")});
    if (const auto* declaration = dyn_cast_or_null<DeclStmt>(loop->getInit())) {
      for (const Decl* counter : declaration->decls()) forget(cast<VarDecl>(counter));
      addDeclaration(declaration);
    }
    addBlock(loop->getBody());
    pieces.push_back({code("} while ( false ) ;")});
  }

  void addBranch(const IfStmt* branch) {
    if (const auto taken = branch->getNondiscardedCase(kernel.context()))
      return *taken ? addBlock(*taken) : void();
    const Code condition = rewritten(kernel.codeOf(branch->getCond()));
    if (isKnown(condition)) {
      checkMovable(kernel, branch->getCond());
      pieces.push_back({code("if (") + condition + code(")")});
      addBlock(branch->getThen());
      if (!branch->getElse()) return;
      pieces.push_back({code("else")});
      return addBlock(branch->getElse());
    }
    // A stated contraction's bounds take the place of the kernel's, and a profile checks that they write the same.
    const bool holdsNest = contains(branch, reduction.nest);
    if (!holdsNest && writesOf(branch).stores.empty()) return leaveOut(branch, condition);
    if (!request.isStated || branch->getElse() || readsMemory(condition) || (!holdsNest && mayLeave(branch)))
      refuseUnknown(branch, condition);
    addBlock(branch->getThen());
  }

  void addDeclaration(const DeclStmt* declaration) {
    for (Step& step : kernel.stepsOf(declaration, [&](const Code& piece) { return rewritten(piece); })) {
      const std::string& name = *step.defines.begin();
      if (step.defines.size() == 1 && request.known.contains(name)) {
        step.code =
            declaring(kernel.nameOf(kernel.variable(name)->getType()), name, request.known.at(name)).code;
      } else if (!isKnown(step.code) || llvm::any_of(variablesDeclaredBy(declaration), isShared)) {
        if (!request.isStated && llvm::none_of(variablesDeclaredBy(declaration), isShared))
          refuseUnknown(declaration, step.code);
        unknown.insert(step.defines.begin(), step.defines.end());
        continue;
      } else {
        checkMovable(kernel, declaration);
      }
      pieces.push_back(step);
    }
  }

  void addSum() {
    const Code& target = kernel.codeOf(reduction.target());
    const Code sum = reduction.isPair ? request.addition
                                      : (reduction.variable ? target : access("update", target)) +
                                            request.addition + code(";");
    if (!isKnown(sum)) refuseUnknown(reduction.nest, sum);
    pieces.push_back(
        {request.condition.empty() ? sum : code("if (") + request.condition + code(") {") + sum + code("}")});
    for (const VarDecl* variable : writesOf(reduction.nest).variables)
      if (!reduction.addsTo(variable)) unknown.insert(variable->getNameAsString());
  }

  void leaveOut(const Stmt* statement, const Code& piece) {
    const Writes writes = writesOf(statement);
    if (!request.isStated || !writes.stores.empty() || (mayLeave(statement) && readsMemory(piece)))
      refuseUnknown(statement, piece);
    for (const VarDecl* variable : writes.variables)
      if (!request.known.contains(variable->getNameAsString())) unknown.insert(variable->getNameAsString());
  }

  [[nodiscard]] bool isKnown(const Code& piece) const { return !intersect(namesIn(piece), unknown); }

  [[noreturn]] void refuseUnknown(const Stmt* statement, const Code& piece) const {
    const std::vector<std::string> words = piece.tokens();
    const auto found = llvm::find_if(words, [&](const std::string& word) { return unknown.contains(word); });
    const std::string name = found == words.end() ? "an index that changes" : "'" + *found + "'";
    kernel.refuse(statement,
                  request.isStated ? "its output depends on {0}, which the stated indices do not give"
                                   : "it uses {0} after the loop has changed it; declare that in the loop",
                  name);
  }

  Code access(const std::string& kind, const Code& lvalue, const Code& value = {}) {
    result.readsOutput |= kind != "store";
    result.readsOldOutput |= kind != "store" && !hasStored;
    hasStored |= kind == "store";
    const Code arguments =
        (request.element.empty() ? lvalue : request.element) + code(value.empty() ? "" : ",") + value;
    const std::string number =
        reduction.isPair ? std::to_string(llvm::find(outputs, lvalue) - outputs.begin()) : "";
    return {.kind = Kind::Other,
            .parts = {code("approxcc_out" + number + " . " + kind + " ("), arguments, code(")")},
            .loads = true};
  }

  /// With each use of the output made through `approxcc_out`.
  Code rewritten(const Code& whole) {
    return substituted(whole, [&](const Code& node) -> std::optional<Code> {
      if (node.kind == Kind::Syntax || node.is(Kind::Prefix, "&")) return node;
      if (llvm::is_contained(outputs, node)) return access("load", node);
      const Code output = isAssignment(node) ? withoutParentheses(node.operand(0)) : Code();
      if (!llvm::is_contained(outputs, output)) return std::nullopt;
      if (node.op() == "=") return access("store", output, rewritten(node.operand(1)));
      Code updating = node;
      updating.parts[node.kind == Kind::Prefix ? 1 : 0] = access("update", output);
      if (node.kind == Kind::Binary) updating.parts.back() = rewritten(node.operand(1));
      return updating;
    });
  }
};

} // namespace

std::vector<const Expr*> findMirrors(const KernelCode& kernel, const Reduction& reduction) {
  const Code& sum = kernel.codeOf(reduction.target());
  std::vector<const Expr*> stores =
      reduction.variable ? std::vector<const Expr*>() : writesOf(kernel.body()).stores;
  std::erase_if(stores, [&](const Expr* store) {
    const Code& target = kernel.codeOf(targetOf(store));
    return !plainlyAssigned(store) || kernel.codeOf(plainlyAssigned(store)->IgnoreParenImpCasts()) != sum ||
           target == sum || kernel.arrayOf(target) != kernel.arrayOf(sum);
  });
  return stores;
}

std::vector<const Expr*> findOutputs(const KernelCode& kernel, const Reduction& reduction) {
  const std::vector<const Expr*> mirrors = findMirrors(kernel, reduction);
  std::vector<const Expr*> stores = writesOf(kernel.body()).stores;
  std::erase_if(stores, [&](const Expr* store) {
    return llvm::is_contained(mirrors, store) ||
           (contains(reduction.nest, store) && store != reduction.accumulations.front().statement);
  });
  if (stores.empty()) kernel.refuse(reduction.nest, "it does not store its sum after the loop");
  std::vector<const Expr*> outputs = {targetOf(stores.front())};
  for (const Expr* store : stores) {
    const Expr *target = targetOf(store), *first = outputs.front();
    const auto same = llvm::find_if(
        outputs, [&](const Expr* other) { return kernel.codeOf(other) == kernel.codeOf(target); });
    const bool isSecond = reduction.isPair && outputs.size() == 1 && realTypeOf(first->getType()) &&
                          kernel.context().hasSameType(first->getType(), target->getType());
    if (same == outputs.end() ? !isSecond : variablesIn(target) != variablesIn(*same))
      kernel.refuse(store, "a thread stores to '{0}' as well as to '{1}', and a matrix region has one output",
                    spell(kernel.codeOf(target)), spell(kernel.codeOf(first)));
    if (same == outputs.end()) outputs.push_back(target);
    if (anyNode(kernel.body(), [&](const Stmt* node) {
          return isLoop(node) && !contains(reduction.nest, node) && !contains(node, reduction.nest) &&
                 contains(node, store);
        }))
      kernel.refuse(store,
                    "a thread stores in a loop, and an inferred contraction has one output a thread; {0}",
                    kStateIt);
  }
  for (const Expr* output : outputs) checkOutput(kernel, reduction, output);
  return outputs;
}

QualType storedTypeOf(const Expr* output) {
  const QualType part = partTypeOf(output->getType());
  return part.isNull() ? output->getType().getUnqualifiedType() : part;
}

Epilogue epilogueOf(const KernelCode& kernel, const Reduction& reduction, const EpilogueRequest& request) {
  return EpilogueWriter{kernel, reduction, request}.write();
}

} // namespace approxcc::contraction
