#pragma once

namespace approxcc {

/// `kernel<<<configuration>>>(arguments)` becomes this, then `configuration), launcher(arguments))`. So the
/// configuration is still evaluated first, and each argument once.
inline constexpr const char* kLaunchOpener = "(::approxcc::configure(";

} // namespace approxcc
