// cuBLAS's matrix product, for row-major matrices.
#pragma once

#include "device.h"

#include <cublas_v2.h>

namespace harness {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS", cublasGetStatusString(status));
}

/// A batch of row-major matrices on the device.
struct Matrices {
  Matrices(const float* data, int rowStride, int batchStride = 0)
      : data(data), type(CUDA_R_32F), rowStride(rowStride), batchStride(batchStride) {}
  Matrices(const __nv_bfloat16* data, int rowStride) : data(data), type(CUDA_R_16BF), rowStride(rowStride) {}

  Matrices transposed() const {
    Matrices copy = *this;
    copy.operation = operation == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
    return copy;
  }

  const void* data;
  cudaDataType type;
  int rowStride;
  int batchStride = 0;
  cublasOperation_t operation = CUBLAS_OP_N;
};

struct Product {
  int rows, columns, terms;
  int batch = 1;
  float scale = 1;
  bool accumulates = false;
  cublasComputeType_t arithmetic = CUBLAS_COMPUTE_32F;
};

class Blas {
public:
  explicit Blas(cudaStream_t stream = nullptr) {
    check(cublasCreate(&handle));
    check(cublasSetStream(handle, stream));
    // Without a workspace of its own, cuBLAS would add allocations to a captured graph.
    check(cublasSetWorkspace(handle, allocate<char>(kWorkspaceBytes), kWorkspaceBytes));
  }
  Blas(const Blas&) = delete;
  ~Blas() { cublasDestroy(handle); }

  /// c = a b. cuBLAS is column-major and so sees each matrix transposed: it is asked for cᵀ = bᵀ aᵀ.
  void multiply(const Product& product, const Matrices& a, const Matrices& b, const Matrices& c) const {
    const float kept = product.accumulates ? 1 : 0;
    void* result = const_cast<void*>(c.data);
    if (product.batch == 1)
      check(cublasGemmEx(handle, b.operation, a.operation, product.columns, product.rows, product.terms,
                         &product.scale, b.data, b.type, b.rowStride, a.data, a.type, a.rowStride, &kept,
                         result, c.type, c.rowStride, product.arithmetic, CUBLAS_GEMM_DEFAULT));
    else
      check(cublasGemmStridedBatchedEx(handle, b.operation, a.operation, product.columns, product.rows,
                                       product.terms, &product.scale, b.data, b.type, b.rowStride,
                                       b.batchStride, a.data, a.type, a.rowStride, a.batchStride, &kept,
                                       result, c.type, c.rowStride, c.batchStride, product.batch,
                                       product.arithmetic, CUBLAS_GEMM_DEFAULT));
  }

private:
  static constexpr size_t kWorkspaceBytes = 32 << 20;
  cublasHandle_t handle;
};

} // namespace harness
