#include "analysis/call/interface.h"

#include "analysis/call/earlier_accesses.h"
#include "analysis/call/variables.h"

namespace approxcc {
namespace {

Scalar anyOf(const std::vector<Route>& routes) {
  Scalar any = Scalar::constant(0, kBool);
  for (const Route& route : routes) any = applyBinary("||", any, conditionOf(route), kBool);
  return any;
}

struct Store {
  Output output;
  Scalar value;
  /// Unset for a part of the result.
  std::optional<std::size_t> slot;
  Scalar isMade;
  std::int64_t resultOffset = 0;
};

/// The value of a leaf. That of a class round a 16-bit number is the number, and not its bits.
Value valueOf(std::string name, QualType leaf, const FieldDecl* field, const std::string& code) {
  const std::optional<ScalarType> real = realTypeOfBits(field);
  if (!real) return {std::move(name), *Layout::scalarType(leaf), code, ""};
  const char* type = real == ScalarType::Half ? "__half" : "__nv_bfloat16";
  return {std::move(name), *real, text("::approxcc::member<::{0}>({1}, 0)", type, code), ""};
}

struct Inference {
  const Parsed& parsed;
  const Subject& subject;
  Executor& executor;
  const Clauses& clauses;
  Outside& outside = executor.memory.outside;
  const PathState& state = executor.memory.state;
  Interface result;
  std::vector<Store> stores;
  /// Written slots as generated code stores them. Those that end unchanged, which it leaves out, come first.
  std::vector<std::size_t> storeOrder;
  /// The slots that the outputs depend on.
  Sources used;
  std::set<std::string> conditions;
  std::map<const VarDecl*, Liveness> liveness;

  Interface run() {
    executor.trace.here =
        subject.form == RegionForm::Function ? subject.function->getLocation() : subject.code->getBeginLoc();
    Trace& trace = executor.trace;
    trace.attempt([&] { addResult(); });
    auto slots = llvm::to_vector(llvm::seq<std::size_t>(outside.slots.size()));
    llvm::sort(slots, [&](std::size_t a, std::size_t b) {
      return outside.slots[a].lastVersion < outside.slots[b].lastVersion;
    });
    for (const std::size_t slot : slots)
      if (!outside.slots[slot].writes.empty()) trace.attempt([&] { addOutput(slot); });
    sortStores();
    if (executor.block) shareInputs();

    llvm::stable_sort(slots, [&](std::size_t a, std::size_t b) { return isDeclaredBefore(a, b); });
    for (const std::size_t slot : slots) {
      const bool isAskedFor = isNamedIn(clauses.inputs, slot) && !outside.slots[slot].reads.empty();
      if (used[slot] || (isAskedFor && Layout::scalarType(outside.slots[slot].type)))
        trace.attempt([&] { addInput(slot); });
      result.knownNames.push_back(outside.nameOf(slot));
    }
    addParameterNames();
    // A slot comes after those that its address needs, so one pass from the last finds the helpers of all helpers.
    for (std::size_t slot = outside.slots.size(); slot-- > 0;)
      if (result.helpers[slot]) result.helpers |= outside.objectOf(slot).addressSources;
    checkCounts();
    numberRepeatedNames(result.inputs);
    numberRepeatedNames(result.outputs);
    Sources readable = state.alwaysTouched;
    for (const std::size_t slot : slots)
      if (!readable[slot] && outside.objectOf(slot).isVariable && alwaysExists(slot)) readable.set(slot);
    result.mustBeApart = checkAliasing(subject, executor, readable, used | result.helpers, storeOrder);
    result.helpers &= ~used;
    return std::move(result);
  }

  /// In a block's region, the outputs depend on all that threads pass on, and on which of them keeps the result.
  void shareInputs() {
    for (const Conjunct& condition : result.writeConditions)
      if ((condition.sources & outside.threadSources()).any()) used |= condition.sources;
    used = (used | executor.memory.scratch.sources) & ~outside.threadSources();
  }

  [[nodiscard]] bool isNamedIn(const std::vector<ValueName>& names, std::size_t slot) const {
    return llvm::any_of(names, [&](const ValueName& name) { return covers(name, outside.nameOf(slot)); });
  }

  /// Members of `this`, then parameters and locals as they are declared, then globals and thread indices.
  [[nodiscard]] bool isDeclaredBefore(std::size_t a, std::size_t b) const {
    const auto rank = [](const OuterObject& object) {
      if (object.root) return isAutomatic(object.root) ? 1 : 2;
      return object.isVariable ? 3 : 0;
    };
    const OuterObject& x = outside.objectOf(a);
    const OuterObject& y = outside.objectOf(b);
    if (rank(x) != rank(y)) return rank(x) < rank(y);
    if (x.root != y.root)
      return subject.sources().isBeforeInTranslationUnit(x.root->getLocation(), y.root->getLocation());
    return std::tie(outside.slots[a].object, outside.slots[a].offset) <
           std::tie(outside.slots[b].object, outside.slots[b].offset);
  }

  /// Bits are never a copy, which would convert them as an integer.
  static Scalar asStored(const Scalar& value, const FieldDecl* field) {
    return realTypeOfBits(field) ? Scalar::opaque(value.sources) : value;
  }

  void addResult() {
    const QualType type = subject.function->getReturnType();
    if ((subject.form == RegionForm::Statement && !executor.firstReturn) || type->isVoidType()) return;
    if (const CXXRecordDecl* record = type->getAsCXXRecordDecl();
        record && (!record->hasTrivialDestructor() || record->isDynamicClass()))
      executor.trace.refuse("its result has a destructor or virtual functions; return a plain struct");
    executor.layout.forEachLeaf(type, [&](std::int64_t offset, QualType leaf) {
      if (!Layout::scalarType(leaf))
        executor.trace.refuse("it returns a pointer or a reference; return the value");
      const Cells& cells = state.cells(executor.result.targets.front().place.object);
      if (!cells.contains(offset) && !cells.contains(kAnyOffset)) return;
      const Part part = *executor.layout.find(
          type, offset, [&](QualType other) { return executor.layout.alike(other, leaf); });
      const std::string code =
          part.isPublic
              ? kResultCode + part.path
              : text("::approxcc::member<{0}>({1}, {2})",
                     qualifiedTypeName(subject.context(), leaf.getUnqualifiedType()), kResultCode, offset);
      Output output{valueOf("return" + part.name, leaf, part.field, code)};
      output.isReturned = true;
      const Scalar value = executor.memory.load(Memory::member(executor.result, offset), leaf);
      stores.push_back(
          {output, asStored(value, part.field), std::nullopt, Scalar::constant(1, kBool), offset});
    });
  }

  /// Whether anything after the region can see a write to the slot. Refuses a write that may not be an output.
  bool isVisible(std::size_t number) {
    const Slot& slot = outside.slots[number];
    const OuterObject& object = outside.objectOf(number);
    const bool isListed = isNamedIn(clauses.outputs, number);
    if (object.isVariable && isAutomatic(object.root)) {
      const auto* variable = cast<VarDecl>(object.root);
      const auto [entry, isNew] = liveness.try_emplace(variable);
      const auto isReadPart = [&](const Slot& part) {
        return outside.objects[part.object].origin == object.origin && !part.reads.empty();
      };
      if (isNew) entry->second = livenessAfter(subject, variable, llvm::any_of(outside.slots, isReadPart));
      const bool isWaived = entry->second == Liveness::MaybeLive && !clauses.outputs.empty();
      if (!isListed && (entry->second == Liveness::Dead || isWaived)) return false;
    } else if (object.root && !isAutomatic(object.root) && !isListed &&
               !(executor.block && isShared(dyn_cast<VarDecl>(object.root))) &&
               (subject.form == RegionForm::Function || object.index.isConstant)) {
      refuseAt(slot.firstWrite,
               "it writes '{0}', which is global state; move the {1} out of the region, or name it in out()",
               outside.nameOf(number),
               executor.trace.isLibraryCode(object.root->getLocation()) ? "call" : "write");
    }
    if (!isListed && !clauses.outputs.empty())
      refuseAt(
          slot.firstWrite,
          "it writes '{0}', which out() does not name; add it there, or move the write out of the region",
          outside.nameOf(number));
    return true;
  }

  static bool isInitialised(const VarDecl& variable) {
    const auto* made = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
    if (!made) return variable.hasInit();
    return made->getNumArgs() != 0 || !made->getConstructor()->isTrivial() ||
           made->requiresZeroInitialization();
  }

  /// Whether the slot is the thread's own, and has a value before the region.
  [[nodiscard]] bool isSetLocal(std::size_t number) const {
    const OuterObject& object = outside.objectOf(number);
    if (!object.isVariable || !isAutomatic(object.root)) return false;
    const auto* variable = dyn_cast<VarDecl>(object.root);
    return !outside.slots[number].reads.empty() ||
           (variable && variable->getDeclContext() == subject.function &&
            (isa<ParmVarDecl>(variable) || isInitialised(*variable)));
  }

  void addOutput(std::size_t number) {
    const Slot& slot = outside.slots[number];
    const auto cell = state.cells(slot.object).find(slot.offset);
    if (cell == state.cells(slot.object).end()) return;
    const Scalar& value = cell->second.value;
    const bool isUnchanged = (value.term || !value.targets.empty()) && value == outside.initialValue(number);
    if (isUnchanged) storeOrder.push_back(number);
    if (isUnchanged || !isVisible(number)) return;

    const std::string name = outside.nameOf(number);
    if (!Layout::scalarType(slot.type))
      refuseAt(slot.firstWrite, "it changes the pointer '{0}'; do that after the region", name);
    const Value output = valueOf(name, slot.type, slot.field, slot.term.code.text);
    if (output.type == ScalarType::Integer && value.sources[number])
      refuseAt(slot.firstWrite,
               "it updates the integer '{0}' from its old value, as a counter or a random state does; do "
               "that outside the region",
               name);
    const Scalar isWritten =
        cell->second.earliestVersion != 0 ? Scalar::constant(1, kBool) : anyOf(slot.writes);
    Store store{{output}, asStored(value, slot.field), number, isWritten};
    if (isWritten.isExpressible()) {
      store.output.condition = useCondition(isWritten);
    } else if (isSetLocal(number) ||
               earlierAccessTo(number, parsed, subject, outside) == EarlierAccess::OwnStore) {
      // The thread's own value, which the region updates: the model learns when it stays.
      store.value = Scalar::opaque(Sources(value.sources | cell->second.writtenIf).set(number));
    } else {
      refuseAt(slot.firstWrite,
               "whether it writes '{0}' is decided by the work to be approximated; write that on every path, "
               "store to it just before the region, or decide before the region",
               name);
    }
    result.helpers |= outside.objectOf(number).addressSources;
    result.conditionCost += slot.term.cost;
    stores.push_back(store);
  }

  /// Sorts the stores into copies and outputs. A region that only copies has them all as outputs, and gains nothing.
  void sortStores() {
    const auto isCopy = [](const Store& store) {
      return store.value.isExpressible() && store.value.spelt().size == 1;
    };
    const auto firstOutput =
        llvm::all_of(stores, isCopy) ? stores.begin() : std::ranges::stable_partition(stores, isCopy).begin();
    for (const Store& store : llvm::make_range(stores.begin(), firstOutput)) {
      result.copies.push_back({store.output, store.value.spelt().code.text});
      result.helpers |= store.value.sources;
    }
    for (const Store& store : llvm::make_range(firstOutput, stores.end())) {
      result.outputs.push_back(store.output);
      if (store.slot)
        result.outputPlaces.emplace_back(*store.slot);
      else
        result.outputPlaces.emplace_back(store.resultOffset);
      result.outputValues.emplace_back(store.value, store.isMade);
      used |= dependencies(store.value);
      if (!store.output.condition.empty())
        llvm::append_range(result.writeConditions, conjunctsOf(store.isMade));
    }
    for (const Store& store : stores)
      if (store.slot) storeOrder.push_back(*store.slot);
  }

  /// Whether the slot may be read even in a call that would not read it.
  [[nodiscard]] bool alwaysExists(std::size_t number) const {
    const Slot& slot = outside.slots[number];
    const OuterObject& object = outside.objectOf(number);
    if (object.isVariable) return object.index.isConstant && !object.isCast;
    const std::int64_t stride = executor.layout.sizeOf(object.type);
    return llvm::any_of(llvm::enumerate(outside.slots), [&](const auto& sibling) {
      return state.alwaysTouched[sibling.index()] && !sibling.value().isNullTest &&
             sibling.value().object == slot.object &&
             llvm::divideFloorSigned(sibling.value().offset, stride) ==
                 llvm::divideFloorSigned(slot.offset, stride);
    });
  }

  /// Whether reading the slot costs no memory traffic. Of a window, which reaches back from the thread's own
  /// element, only the first input does: the neighbouring threads bring in the rest.
  [[nodiscard]] bool isCached(std::size_t number) const {
    const OuterObject& object = outside.objectOf(number);
    if (object.isVariable)
      return object.root &&
             (object.root->hasAttr<CUDASharedAttr>() || object.root->hasAttr<CUDAConstantAttr>());
    const auto isOfObject = [&](const Slot& slot) {
      return outside.objects[slot.object].origin == object.origin;
    };
    return llvm::any_of(result.inputSlots,
                        [&](std::size_t other) { return isOfObject(outside.slots[other]); }) &&
           llvm::any_of(outside.slots, [&](const Slot& slot) {
             return isOfObject(slot) && reachesBack(slot.term.code.text);
           });
  }

  /// As `in[i - 1]` and `in[-1]` do.
  static bool reachesBack(llvm::StringRef element) {
    for (std::size_t at = element.find('-', 1); at != llvm::StringRef::npos; at = element.find('-', at + 1)) {
      llvm::StringRef rest = element.drop_front(at + 1);
      rest.consume_front(" ");
      if ((element[at - 1] == '[' || element[at - 1] == ' ') && !rest.empty() && llvm::isDigit(rest.front()))
        return true;
    }
    return false;
  }

  void addInput(std::size_t number) {
    const Slot& slot = outside.slots[number];
    const OuterObject& object = outside.objectOf(number);
    if (!Layout::scalarType(slot.type))
      refuseAt(slot.firstRead,
               "its result depends on the address in '{0}'; compute with that before the region",
               outside.nameOf(number));
    Input input{valueOf(outside.nameOf(number), slot.type, slot.field, slot.term.code.text)};
    if (!state.alwaysTouched[number]) {
      // An output's old value is needed wherever the output stays.
      const auto keepsOldValue = [&](const Store& store) {
        return store.slot == number && !store.isMade.isExpressible();
      };
      const Scalar isRead =
          llvm::any_of(stores, keepsOldValue) ? Scalar::opaque({}, kBool) : anyOf(slot.reads);
      const bool mayBeUninitialised =
          isAutomatic(object.root) && !isa<ParmVarDecl>(object.root) && object.isVariable;
      if (isRead.isExpressible() && (mayBeUninitialised || !alwaysExists(number)))
        input.condition = useCondition(isRead);
      else if (!alwaysExists(number) && !isNamedIn(clauses.inputs, number) &&
               earlierAccessTo(number, parsed, subject, outside) == EarlierAccess::None)
        refuseAt(slot.firstRead,
                 "whether it reads '{0}' is decided by the work to be approximated; read that before the "
                 "region, or name it in in() if it can always be read",
                 input.name);
    }
    input.isCached = isCached(number);
    used.set(number);
    result.helpers |= object.addressSources;
    result.conditionCost += slot.term.cost;
    result.inputs.push_back(input);
    result.inputSlots.push_back(number);
  }

  std::string useCondition(const Scalar& condition) {
    result.helpers |= condition.sources;
    if (condition.isConstant) return "";
    const Term term = condition.spelt();
    if (conditions.insert(term.code.text).second) result.conditionCost += term.cost;
    return term.code.text;
  }

  void addParameterNames() {
    if (subject.form != RegionForm::Function) return;
    for (const ParmVarDecl* parameter : subject.function->parameters()) {
      QualType type = parameter->getType().getNonReferenceType();
      if (type->isPointerType()) type = type->getPointeeType();
      result.knownNames.push_back(parameter->getNameAsString());
      if (const CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && record->hasDefinition())
        for (const FieldDecl* field : record->fields())
          result.knownNames.push_back(parameter->getNameAsString() + "." + field->getNameAsString());
    }
  }

  void checkCounts() {
    Trace& trace = executor.trace;
    // Refused code may be what had the inputs or the outputs.
    if (trace.causes.empty())
      trace.attempt([&] {
        if (result.outputs.empty())
          trace.refuse("it has no output that is used; annotate the code that computes a result");
        if (result.inputs.empty())
          trace.refuse("it has no input, so its result is a constant; compute that once");
      });
    if (result.inputs.size() > kMaxInputs)
      trace.attempt([&] {
        refuseAt(
            outside.slots[result.inputSlots[kMaxInputs]].firstRead,
            "it has {0} inputs, and {1} is the most; annotate a smaller part, or make a table that never "
            "changes constexpr",
            result.inputs.size(), kMaxInputs);
      });
    if (result.outputs.size() > kMaxValues)
      trace.attempt([&] {
        const std::optional<std::size_t> slot = stores.back().slot;
        refuseAt(slot ? outside.slots[*slot].firstWrite : trace.describe(),
                 "it has {0} outputs, and {1} is the most; annotate a smaller part", result.outputs.size(),
                 kMaxValues);
      });
    trace.attempt([&] { checkAddressesAreFixed(); });
  }

  void checkAddressesAreFixed() const {
    Sources written;
    for (const Store& store : stores) {
      if (!store.slot) continue;
      if ((outside.objectOf(*store.slot).addressSources & written).any())
        refuseAt(outside.slots[*store.slot].firstWrite,
                 "the address of '{0}' depends on another output; compute that index before the region",
                 outside.nameOf(*store.slot));
      written.set(*store.slot);
    }
  }

  /// Names leave out casts and scopes, so two values may have the same.
  template <class Values> static void numberRepeatedNames(Values& values) {
    std::map<std::string, int> counts;
    for (Value& value : values)
      if (const int count = ++counts[value.name]; count > 1) value.name += text(".{0}", count);
  }
};

} // namespace

Interface inferInterface(const Parsed& parsed, const Subject& subject, Executor& executor,
                         const Clauses& clauses) {
  return Inference{parsed, subject, executor, clauses}.run();
}

} // namespace approxcc
