#pragma once

#include "formats/program_output.h"

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <span>

// The readers behind `readOutput`. Each throws an Error that reads well after the file's name and a colon.
namespace approxcc {

ProgramOutput parseNpy(llvm::StringRef bytes);
ProgramOutput parsePng(llvm::StringRef bytes);
/// PGM and PPM, binary or plain.
ProgramOutput parseNetpbm(llvm::StringRef bytes);

/// Nothing unless `type` is one such as `f32`.
std::optional<ProgramOutput> parseRaw(llvm::StringRef bytes, llvm::StringRef type);

/// Nothing if the bytes are not text. It may hold no value.
std::optional<ProgramOutput> parseText(llvm::StringRef bytes);

/// Whether the text around a number makes it negative, as in accounts: `(12.5)`, `12.5-`, `-$12.5`.
bool isMarkedNegative(llvm::StringRef before, llvm::StringRef after);

/// The product of the sizes. Throws Error if it is over kMaxOutputValues.
std::size_t valueCount(std::span<const std::size_t> sizes);

} // namespace approxcc
