#pragma once

#include "ir/edits.h"
#include "ir/kernel.h"

#include <string>

/// The code that is put beside a user's kernel.
namespace approxcc {

/// Adds `kernels` after the kernel's definition, then a host function with the kernel's template head and parameters,
/// which its launches call. That function runs the statements `attempt`, and if they do not return, makes the original
/// launch. They can name the parameters, `approxcc_launch` (see runtime/approxcc/launch.h) and `approxcc_original`,
/// a pointer to the kernel. The kernel has no obstacle.
KernelEdits extendKernel(const Kernel& kernel, const std::string& kernels, const std::string& attempt);

/// `const T* in, int count` and `in, count`.
std::string parameterList(const Kernel& kernel);
std::string argumentList(const Kernel& kernel);
/// Such a list where it follows another. A kernel may have no parameters.
std::string afterComma(const std::string& list);

/// Lines that only device passes see.
std::string deviceOnly(const std::string& code);

} // namespace approxcc
