#include "ptx/syntax.h"
#include "ptx/tokens.h"
#include "support/failure.h"

#include <utility>

namespace simulator {
namespace {

Word takeNumber(Tokens& tokens) {
  const bool isNegated = tokens.accept("-");
  return valueOf({.text = tokens.take(), .isNegated = isNegated}, {});
}

Term takeTerm(Tokens& tokens) {
  Term term;
  term.isNegated = tokens.accept("-") || tokens.accept("!");
  term.text = tokens.take();
  if (term.text.empty()) unsupported("PTX", "an operand is missing");
  while (tokens.accept("+") || tokens.peek() == "-") term.offset += takeNumber(tokens);
  return term;
}

/// Also `generic(name)+4`, and `0xFF00(generic(name))`.
Term takeInitialValue(Tokens& tokens) {
  const Term outer = takeTerm(tokens);
  if (!tokens.accept("(")) return outer;
  Term term = takeInitialValue(tokens);
  tokens.expect(")");
  if (outer.isNumber()) term.byteMask = valueOf(outer, {});
  if (tokens.accept("+")) term.offset += takeNumber(tokens);
  return term;
}

bool startsVariable(std::string_view token) { return token.starts_with('.') && spaceNamed(token.substr(1)); }

Variable takeSpecifiers(Tokens& tokens) {
  Variable variable{.space = spaceNamed(tokens.take().substr(1)).value(), .alignment = 0};
  for (bool isPointee = false; tokens.peek().starts_with('.');) {
    const std::string_view word = tokens.take().substr(1);
    if (const auto type = typeNamed(word)) {
      variable.type = *type;
    } else if (word == "align") {
      const Word alignment = takeNumber(tokens);
      if (!isPointee) variable.alignment = alignment;
    } else if (word == "attribute") {
      tokens.skipPast(")");
    } else if (word == "ptr" || spaceNamed(word)) {
      isPointee = true;
    } else if (variable.space != Space::Register) {
      unsupported("specifier", word);
    }
  }
  variable.size = variable.type.bytes();
  if (variable.alignment == 0) variable.alignment = variable.size;
  return variable;
}

Variable takeDeclarator(Tokens& tokens, Variable variable) {
  variable.name = tokens.take();
  variable.isRange = tokens.accept("<");
  if (variable.isRange) tokens.skipPast(">");
  while (tokens.accept("[")) {
    variable.size *= tokens.peek() == "]" ? 0 : takeNumber(tokens);
    tokens.expect("]");
  }
  if (!tokens.accept("=")) return variable;
  while (tokens.peek() != ";")
    if (!tokens.accept("{") && !tokens.accept("}") && !tokens.accept(","))
      variable.initial.push_back(takeInitialValue(tokens));
  return variable;
}

void takeVariables(Tokens& tokens, std::vector<Variable>& variables) {
  const Variable common = takeSpecifiers(tokens);
  do variables.push_back(takeDeclarator(tokens, common));
  while (tokens.accept(","));
  tokens.expect(";");
}

std::vector<Variable> takeParameters(Tokens& tokens) {
  std::vector<Variable> parameters;
  if (!tokens.accept("(")) return parameters;
  for (; startsVariable(tokens.peek()); tokens.accept(","))
    parameters.push_back(takeDeclarator(tokens, takeSpecifiers(tokens)));
  tokens.expect(")");
  return parameters;
}

Word takeProduct(Tokens& tokens) {
  Word product = takeNumber(tokens);
  while (tokens.accept(",")) product *= takeNumber(tokens);
  return product;
}

Definition takeFunction(Tokens& tokens) {
  Definition function;
  function.isKernel = tokens.take() == ".entry";
  if (tokens.accept(".attribute")) {
    tokens.skipPast(")");
    tokens.expect(")");
  }
  function.results = takeParameters(tokens);
  function.name = tokens.take();
  function.parameters = takeParameters(tokens);
  while (!tokens.peek().empty() && tokens.peek() != "{") {
    if (tokens.accept(";")) return function;
    if (tokens.accept(".maxntid"))
      function.maxThreads = takeProduct(tokens);
    else if (tokens.accept(".reqntid"))
      function.requiredThreads = takeProduct(tokens);
    else if (tokens.accept(".pragma"))
      tokens.skipPast(";");
    else
      tokens.take();
  }
  function.body = tokens.takeBraces();
  return function;
}

Argument takeArgument(Tokens& tokens) {
  Argument argument;
  const std::size_t bracket = std::string_view("{([").find(tokens.peek());
  if (bracket == std::string_view::npos) {
    argument.terms.push_back(takeTerm(tokens));
  } else {
    argument.opener = tokens.take()[0];
    for (; !tokens.accept(std::string_view("})]").substr(bracket, 1)); tokens.accept(","))
      argument.terms.push_back(takeTerm(tokens));
  }
  if (tokens.accept("|")) argument.second = takeTerm(tokens);
  return argument;
}

void takeLabel(Tokens& tokens, std::string_view name, Scope& scope, unsigned place) {
  if (tokens.accept(".branchtargets")) {
    for (; !tokens.accept(";"); tokens.accept(",")) scope.labelLists[name].push_back(takeTerm(tokens));
    return;
  }
  if (tokens.accept(".callprototype") || tokens.accept(".calltargets")) tokens.skipPast(";");
  scope.labels[name] = place;
}

void takeStatementOrLabel(Tokens& tokens, Body& body, int scope, std::vector<SourceLine>& sources) {
  Statement statement{.scope = scope};
  const char* const begin = tokens.peek().data();
  if (tokens.accept("@")) statement.guard = takeTerm(tokens);
  statement.opcode = tokens.take();
  if (tokens.accept(":"))
    return takeLabel(tokens, statement.opcode, body.scopes[scope], body.statements.size());
  for (; tokens.peek() != ";"; tokens.accept(",")) statement.arguments.push_back(takeArgument(tokens));
  statement.text = {begin, tokens.take().begin()};
  statement.sources = std::exchange(sources, {});
  body.statements.push_back(std::move(statement));
}

} // namespace

Unit parseUnit(std::string_view text) {
  Unit unit;
  for (Tokens tokens(text); !tokens.peek().empty();) {
    const bool isExternal = tokens.accept(".extern");
    const bool isVisible =
        isExternal || tokens.accept(".visible") || tokens.accept(".weak") || tokens.accept(".common");
    const std::string_view word = tokens.peek();
    if (word == ".entry" || word == ".func") {
      unit.functions.emplace_back(takeFunction(tokens)).isVisible = isVisible;
    } else if (startsVariable(word)) {
      takeVariables(tokens, unit.variables);
      unit.variables.back().isExternal = isExternal;
      unit.variables.back().isVisible = isVisible;
    } else if (word == ".section") {
      tokens.skipPast("}");
    } else if (tokens.accept(".file")) {
      const Word number = takeNumber(tokens);
      unit.files[number] = tokens.peek().substr(1, tokens.peek().size() - 2);
      tokens.skipLine();
    } else if (word == ".version" || word == ".target" || word == ".address_size" || word == ".pragma") {
      tokens.skipLine();
    } else {
      unsupported("directive", word);
    }
  }
  return unit;
}

Body parseBody(std::string_view text) {
  Body body;
  int scope = -1;
  std::vector<SourceLine> sources;
  for (Tokens tokens(text); !tokens.peek().empty();) {
    if (tokens.accept("{")) {
      body.scopes.push_back({.parent = scope});
      scope = static_cast<int>(body.scopes.size()) - 1;
    } else if (tokens.accept("}")) {
      scope = body.scopes[scope].parent;
    } else if (tokens.accept(".loc")) {
      sources.push_back({takeNumber(tokens), takeNumber(tokens)});
      tokens.skipLine();
    } else if (tokens.peek() == ".pragma" || tokens.peek() == ";") {
      tokens.skipPast(";");
    } else if (startsVariable(tokens.peek())) {
      takeVariables(tokens, body.scopes[scope].variables);
    } else {
      takeStatementOrLabel(tokens, body, scope, sources);
    }
  }
  // A function may run off its end.
  body.statements.push_back({.text = "ret", .opcode = "ret"});
  return body;
}

} // namespace simulator
