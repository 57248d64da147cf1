#include "analysis/frontend/repairs.h"

#include "analysis/frontend/parse.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace approxcc {
namespace {

using Word = Repair::Word;

/// For nvcc a function has one set of attributes, which any of its declarations may give. Clang takes declarations
/// that differ in them for overloads.
class Redeclarations : public ConstDynamicRecursiveASTVisitor {
public:
  bool TraverseDecl(const Decl* declaration) override {
    if (declaration && !isa<TranslationUnitDecl>(declaration) &&
        isInLibrary(declaration->getASTContext().getSourceManager(), declaration->getLocation()))
      return true;
    const auto* function = dyn_cast_or_null<FunctionDecl>(declaration);
    if (!function) return ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
    if (!function->isImplicit() && !function->hasAttr<CUDAGlobalAttr>() &&
        !function->isFunctionTemplateSpecialization())
      byFunction[{function->getDeclContext()->getRedeclContext()->getPrimaryContext(), identityOf(function)}]
          .push_back(function);
    return true;
  }

  std::map<std::pair<const DeclContext*, std::string>, std::vector<const FunctionDecl*>> byFunction;

private:
  static std::string identityOf(const FunctionDecl* function) {
    std::string identity = function->getNameAsString() + function->getType().getCanonicalType().getAsString();
    if (const FunctionTemplateDecl* generic = function->getDescribedFunctionTemplate())
      for (const NamedDecl* parameter : *generic->getTemplateParameters())
        identity += isa<ValueDecl>(parameter)
                        ? cast<ValueDecl>(parameter)->getType().getCanonicalType().getAsString()
                        : ",";
    return identity;
  }
};

/// After the `>` that closes the template arguments at `position`, or `position` itself if there are none.
std::size_t endOfArguments(const TokenStream& tokens, std::size_t position) {
  if (!tokens.is(position, tok::less)) return position;
  int angles = 0, parentheses = 0;
  for (std::size_t at = position; at < tokens.size() && !tokens.is(at, tok::semi) && parentheses >= 0; ++at) {
    const auto count = [&](tok::TokenKind kind) { return tokens.is(at, kind) ? 1 : 0; };
    parentheses += count(tok::l_paren) - count(tok::r_paren);
    if (parentheses == 0) angles += count(tok::less) - count(tok::greater) - 2 * count(tok::greatergreater);
    if (angles <= 0) return at + 1;
  }
  return position;
}

/// In `Cast<From, To>::apply<4>`, Clang points at the first name, and the word belongs before the last.
std::size_t lastNameOf(const TokenStream& tokens, std::size_t position) {
  const std::size_t end =
      tokens.is(position, tok::coloncolon) ? position : endOfArguments(tokens, position + 1);
  return tokens.is(end, tok::coloncolon) ? lastNameOf(tokens, end + 1) : position;
}

void add(Repairs& repairs, const Parsed& parsed, SourceLocation before, Word word) {
  const TokenStream& tokens = parsed.tokens;
  std::size_t position = tokens.positionOf(before);
  if (position >= tokens.size() || tokens.locationOf(position) != before) return;
  if (word == Word::Template) {
    const bool isMember = tokens.is(position - 1, tok::period) || tokens.is(position - 1, tok::arrow) ||
                          tokens.is(position - 1, tok::coloncolon);
    if (!isMember || tokens.is(position + 1, tok::coloncolon)) position = lastNameOf(tokens, position);
    if (!tokens.is(position + 1, tok::less)) return;
  }
  repairs.insert({tokens.countBefore(position), word});
}

} // namespace

Repairs findRepairs(const Parsed& parsed) {
  Repairs repairs;
  for (const ParseError& error : parsed.errors)
    if (error.missingWord) add(repairs, parsed, error.missingBefore, *error.missingWord);

  Redeclarations found;
  found.TraverseDecl(parsed.context->getTranslationUnitDecl());
  const auto onDevice = [](const FunctionDecl* function) { return function->hasAttr<CUDADeviceAttr>(); };
  const auto onHost = [&](const FunctionDecl* function) {
    return function->hasAttr<CUDAHostAttr>() || !onDevice(function);
  };
  for (const auto& declarations : llvm::make_second_range(found.byFunction)) {
    if (llvm::none_of(declarations, onDevice) || llvm::none_of(declarations, onHost)) continue;
    for (const FunctionDecl* function : declarations) {
      if (!function->hasAttr<CUDAHostAttr>()) add(repairs, parsed, function->getInnerLocStart(), Word::Host);
      if (!onDevice(function)) add(repairs, parsed, function->getInnerLocStart(), Word::Device);
    }
  }
  return repairs;
}

void joinChevrons(std::string& source) {
  for (std::size_t opener = source.find("<< <"); opener != std::string::npos;
       opener = source.find("<< <", opener + 1)) {
    if (llvm::StringRef(source).take_front(opener).rtrim().ends_with("operator")) continue;
    source.replace(opener, 4, "<<< ");
    const std::size_t closer =
        llvm::StringRef(source).take_front(source.find(';', opener)).find(">> >", opener);
    if (closer != llvm::StringRef::npos) source.replace(closer, 4, " >>>");
  }
}

void inject(Word word, const Token& previous, Preprocessor& preprocessor, Parsed& parsed) {
  const bool isKeyword = word == Word::Template || word == Word::Typename;
  const char* name = std::array{"template", "typename", "host", "device"}[static_cast<std::size_t>(word)];
  const std::vector<llvm::StringRef> spellings =
      isKeyword ? std::vector<llvm::StringRef>{name}
                : std::vector<llvm::StringRef>{"__attribute__", "(", "(", name, ")", ")"};
  auto tokens =
      std::make_unique<Token[]>(spellings.size()); // NOLINT(*-avoid-c-arrays): Clang takes over this type.
  for (const auto& [index, spelling] : llvm::enumerate(spellings)) {
    Token& token = tokens[index];
    token.startToken();
    token.setLocation(previous.getEndLoc());
    token.setLength(spelling.size());
    if (spelling.size() == 1) {
      token.setKind(spelling == "(" ? tok::l_paren : tok::r_paren);
    } else {
      token.setIdentifierInfo(preprocessor.getIdentifierInfo(spelling));
      token.setKind(token.getIdentifierInfo()->getTokenID());
    }
  }
  // The sampler's source needs the keywords, and has no use for the attributes.
  if (isKeyword) parsed.tokens.addMissing(tokens[0]);
  preprocessor.EnterTokenStream(std::move(tokens), spellings.size(), /*DisableMacroExpansion=*/true,
                                /*IsReinject=*/true);
}

} // namespace approxcc
