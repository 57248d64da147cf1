#include "analysis/frontend/clause_values.h"

#include "analysis/frontend/templates.h"
#include "support/spelling.h"

#include <cfloat>
#include <cmath>

namespace approxcc {
namespace {

Number numberOf(const llvm::APSInt& integer) { return {integer.roundToDouble(integer.isSigned()), true}; }

std::optional<Number> valueOf(const NamedDecl* declaration) {
  if (const auto* enumerator = dyn_cast_or_null<EnumConstantDecl>(declaration))
    return numberOf(enumerator->getInitVal());
  const auto* variable = dyn_cast_or_null<VarDecl>(declaration);
  // A class template's constant is instantiated only where code uses it.
  if (variable && !isCompileTimeConstant(variable))
    variable = variable->getInstantiatedFromStaticDataMember();
  if (!variable || !isCompileTimeConstant(variable)) return std::nullopt;
  const APValue& value = *variable->getInitializingDeclaration()->evaluateValue();
  if (value.isInt()) return numberOf(value.getInt());
  if (!value.isFloat()) return std::nullopt;
  llvm::APFloat real = value.getFloat();
  bool isInexact = false;
  real.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
  return Number{real.convertToDouble(), false};
}

struct Scopes {
  const Subject& subject;
  std::vector<TemplateBinding> bindings = templateBindings(subject);

  std::optional<Number> operator()(const std::vector<std::string>& name) const {
    const DeclContext* scope = nullptr;
    const NamedDecl* found = nullptr;
    const auto binding =
        llvm::find_if(bindings, [&](const TemplateBinding& one) { return one.name == name.front(); });
    if (binding == bindings.end()) {
      for (scope = subject.function; scope && !found; scope = scope->getParent())
        found = findIn(scope, name.front());
    } else if (binding->argument.getKind() == TemplateArgument::Integral && name.size() == 1) {
      return numberOf(binding->argument.getAsIntegral());
    } else if (binding->argument.getKind() == TemplateArgument::Type) {
      found = binding->argument.getAsType()->getAsTagDecl();
    }
    for (const std::string& part : llvm::drop_begin(name)) found = findIn(scopeOf(found), part);
    return valueOf(found);
  }

  static const DeclContext* scopeOf(const NamedDecl* declaration) {
    if (const auto* alias = dyn_cast_or_null<TypedefNameDecl>(declaration))
      return alias->getUnderlyingType()->getAsTagDecl();
    return dyn_cast_or_null<DeclContext>(declaration);
  }

  [[nodiscard]] const NamedDecl* findIn(const DeclContext* scope, const std::string& name,
                                        bool followsUsing = true) const {
    if (!scope || isa<LinkageSpecDecl>(scope)) return nullptr;
    if (scope->isFunctionOrMethod()) return findLocal(scope, name);
    const DeclContext::lookup_result found = scope->lookup(&subject.context().Idents.get(name));
    if (!found.empty()) return found.front()->getUnderlyingDecl();
    if (const auto* record = dyn_cast<CXXRecordDecl>(scope); record && record->hasDefinition())
      for (const CXXBaseSpecifier& base : record->bases())
        if (const NamedDecl* inherited = findIn(base.getType()->getAsCXXRecordDecl(), name)) return inherited;
    if (followsUsing)
      for (const UsingDirectiveDecl* directive : scope->using_directives())
        if (const NamedDecl* used = findIn(directive->getNominatedNamespace(), name, false)) return used;
    return nullptr;
  }

  [[nodiscard]] const NamedDecl* findLocal(const DeclContext* function, const std::string& name) const {
    const NamedDecl* last = nullptr;
    for (const Decl* declaration : function->decls())
      if (const auto* named = dyn_cast<NamedDecl>(declaration);
          named && named->getNameAsString() == name && subject.follows(named))
        last = named;
    return last;
  }
};

Range evaluateRange(const RangeClause& clause, const ConstantLookup& lookup) {
  const Range range{evaluateConstant(clause.low, lookup), evaluateConstant(clause.high, lookup),
                    clause.logarithmic};
  const Location& location = clause.low.front().location;
  if (range.low > range.high)
    throw ClauseError(location, "the range of '{0}' is empty: its low end is above its high end",
                      clause.input.name);
  if (range.logarithmic && range.low <= 0)
    throw ClauseError(location, "the log range of '{0}' must lie above 0", clause.input.name);
  return range;
}

void requireKnown(const ValueName& name, const std::vector<std::string>& known, const char* role) {
  if (llvm::any_of(known, [&](const std::string& value) { return covers(name, value); })) return;
  std::vector<std::string> candidates;
  for (const std::string& value : known)
    if (const std::string whole = value.substr(0, value.find('[')); !llvm::is_contained(candidates, whole))
      candidates.push_back(whole);
  throw ClauseError(name.location, "'{0}' is not an {1} of this region{2}", name.name, role,
                    suggestion(name.name, candidates));
}

/// The part of a range that the input's type can hold.
Range fitted(Range range, const Input& input, const Location& location) {
  if (input.type == ScalarType::Bool || input.type == ScalarType::Integer)
    range = {std::ceil(range.low), std::floor(range.high), range.logarithmic};
  const double largest = input.type == ScalarType::Half ? 65504 : FLT_MAX;
  if (input.type == ScalarType::Bool)
    range = {std::max(range.low, 0.0), std::min(range.high, 1.0)};
  else if (input.type != ScalarType::Double)
    range = {std::max(range.low, -largest), std::min(range.high, largest), range.logarithmic};
  if (range.low > range.high)
    throw ClauseError(location, "this range holds no value that '{0}' can have", input.name);
  return range;
}

} // namespace

ClauseValues evaluateClauses(const Subject& subject, const Clauses& clauses) {
  const ConstantLookup lookup = Scopes{subject};
  ClauseValues values;
  if (!clauses.budget.empty()) {
    const Location& location = clauses.budget.front().location;
    const bool isAbsolute = traitsOf(clauses.metric.value_or(kDefaultMetric)).hasUnit;
    values.budget = evaluateConstant(clauses.budget, lookup) / (clauses.budgetIsPercentage ? 100 : 1);
    if (values.budget <= 0)
      throw ClauseError(location,
                        "the budget must be above 0; as in C++, whole numbers divide to a whole number");
    if (isAbsolute && clauses.budgetIsPercentage)
      throw ClauseError(location,
                        "max_abs is in the output's own unit, so its budget cannot be a percentage; "
                        "leave out the sign, or use max_rel");
    if (values.budget >= 1 && !isAbsolute)
      throw ClauseError(location,
                        "the budget must be under 100%; write a percentage with its sign, as in error(5%)");
  }
  if (!clauses.floor.empty()) {
    values.floor = evaluateConstant(clauses.floor, lookup);
    if (*values.floor < 0) throw ClauseError(clauses.floor.front().location, "the floor cannot be negative");
  }
  for (const RangeClause& range : clauses.ranges) values.ranges.push_back(evaluateRange(range, lookup));
  return values;
}

void applyClauses(Region& region, const Clauses& clauses, const ClauseValues& values,
                  const std::vector<std::string>& knownNames) {
  region.budget = values.budget;
  region.floor = values.floor;
  region.technique = clauses.technique;
  region.hasMetricClause = clauses.metric.has_value();
  std::vector<std::string> outputNames = knownNames;
  for (Output& output : region.outputs) {
    const bool isDiscrete = output.type == ScalarType::Bool || output.type == ScalarType::Integer;
    if (clauses.metric == Metric::Mismatch && !isDiscrete)
      throw ClauseError(region.location,
                        "metric(mismatch) is for bool and integer outputs, and '{0}' is neither",
                        output.name);
    output.metric = clauses.metric.value_or(isDiscrete ? Metric::Mismatch : kDefaultMetric);
    outputNames.push_back(output.name);
  }
  for (const Copy& copy : region.site.copies) outputNames.push_back(copy.name);
  for (const ValueName& name : clauses.outputs) requireKnown(name, outputNames, "output");
  for (const ValueName& name : clauses.inputs) requireKnown(name, knownNames, "input");
  for (const RangeClause& range : clauses.ranges) requireKnown(range.input, knownNames, "input");

  for (Input& input : region.inputs) {
    if (input.type == ScalarType::Bool) input.range = Range{0, 1};
    if (const std::optional<std::size_t> clause = rangeClauseOf(clauses, input.name))
      input.range = fitted(values.ranges[*clause], input, clauses.ranges[*clause].input.location);
  }
}

} // namespace approxcc
