#include "analysis/kernels/deferral.h"
namespace approxcc {
std::shared_ptr<const Deferral> describeDeferral(const MarkedSource&, const Kernel& kernel,
                                                 const std::vector<const clang::FunctionDecl*>&) {
  return std::make_shared<Deferral>(Deferral{.obstacle = Diagnostic{.location = kernel.location}});
}
} // namespace approxcc
