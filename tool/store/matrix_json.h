#pragma once

#include "model/matrix_fit.h"

#include <llvm/Support/JSON.h>

namespace approxcc {

/// These read and write the members of an object. The reader throws Error, naming the member.
MatrixFit readMatrixFit(const llvm::json::Object& object);
void writeMatrixFit(llvm::json::OStream& stream, const MatrixFit& fit);

} // namespace approxcc
