#pragma once

#include <llvm/Support/Compiler.h>

#include <sanitizer/asan_interface.h>

#define __asan_poison_memory_region(address, size) static_cast<void>(0)
