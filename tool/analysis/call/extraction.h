#pragma once

#include "analysis/call/reach.h"
#include "analysis/frontend/parse.h"

#include <string>

namespace approxcc {

/// The includes and the user's declarations that `reach` needs, as plain C++ for the host compiler.
/// It extends `reach` by what those declarations mention in turn.
std::string extractDeclarations(const Parsed& parsed, Reach& reach);

/// `code` inside the namespaces and linkage blocks that hold `scope`.
std::string inNamespacesOf(const clang::DeclContext* scope, std::string code);

} // namespace approxcc
