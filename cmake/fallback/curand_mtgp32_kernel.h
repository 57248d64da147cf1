// Clang's CUDA wrapper includes this header of cuRAND's, which not every toolkit has. It needs nothing from it.
