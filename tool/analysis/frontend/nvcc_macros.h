#pragma once

#include "analysis/frontend/parse.h"

#include <clang/Lex/PreprocessorOptions.h>

// Makes Clang read the user's files as nvcc's preprocessor does. Libraries' headers need Clang's own macros.
namespace approxcc {

/// Gives Clang the user's files with each condition replaced by its outcome. No offset and no line moves.
void decideConditionals(PreprocessorOptions& options, const Preprocessing& preprocessing);

/// In the user's files, gives predefined numbers such as `__GNUC__` nvcc's values. Notes in `parsed` each conditional
/// that goes another way all the same, and the user's macros that libraries' headers read.
void followNvcc(Preprocessor& preprocessor, const Preprocessing& preprocessing, Parsed& parsed);

} // namespace approxcc
