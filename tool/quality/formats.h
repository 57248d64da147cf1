#pragma once

#include "quality/output.h"

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <span>

// The readers behind `readOutput`. Each throws an Error that reads well after the file's name and a colon.
namespace approxcc {

ProgramOutput parseNpy(llvm::StringRef bytes);
ProgramOutput parsePng(llvm::StringRef bytes);
/// PGM and PPM, binary or plain.
ProgramOutput parseNetpbm(llvm::StringRef bytes);

/// Nothing unless the extension names a type.
std::optional<ProgramOutput> parseTypedRaw(llvm::StringRef bytes, llvm::StringRef extension);
/// Floats, or doubles where the bytes make sense only so.
ProgramOutput parseRawFloats(llvm::StringRef bytes);

/// Nothing if the bytes are not text. It may hold no value.
std::optional<ProgramOutput> parseText(llvm::StringRef bytes);

/// Whether the text around a number makes it negative, as in accounts: `(12.5)`, `12.5-`, `-$12.5`.
bool isMarkedNegative(llvm::StringRef before, llvm::StringRef after);

/// The product of the sizes. Throws Error if it is over kMaxOutputValues.
std::size_t valueCount(std::span<const std::size_t> sizes);

} // namespace approxcc
