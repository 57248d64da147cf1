#include "technique/table.h"

#include "technique/matrix/matrix.h"
#include "technique/network/network.h"

namespace approxcc {

std::vector<const Technique*> techniques() {
  return {
      &networkTechnique(),
      &matrixTechnique(),
  };
}

} // namespace approxcc
