// The few cuBLAS calls that the target benchmarks make, on the CPU, so that they can run on the simulator.
// It follows cuBLAS's reference: matrices are column-major, and C is not read when beta is 0.
#include <cublas_v2.h>

#include <algorithm>

extern "C" void* simulatorHostPointer(const void* devicePointer, size_t bytes);

struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace {

/// A batch of matrices, as they are stored.
struct Stored {
  const void* data;
  cudaDataType type;
  int rows, columns, leading;
  long long stride;

  bool isValid() const { return leading >= std::max(rows, 1); }
};

struct Gemm {
  cublasOperation_t transa, transb;
  int m, n, k, batch;
  float alpha, beta;
  Stored a, b, c;
};

/// One matrix of a batch, where the host can reach it.
class Mapped {
public:
  Mapped(const Stored& matrix, int index) : isWide(matrix.type == CUDA_R_32F), leading(matrix.leading) {
    const size_t itemBytes = isWide ? 4 : 2, items = size_t(matrix.columns - 1) * leading + matrix.rows;
    start = simulatorHostPointer(static_cast<const char*>(matrix.data) + index * matrix.stride * itemBytes,
                                 items * itemBytes);
  }

  float load(int row, int column) const {
    const int at = column * leading + row;
    return isWide ? static_cast<float*>(start)[at] : __bfloat162float(static_cast<__nv_bfloat16*>(start)[at]);
  }

  void store(int row, int column, float value) const {
    const int at = column * leading + row;
    if (isWide)
      static_cast<float*>(start)[at] = value;
    else
      static_cast<__nv_bfloat16*>(start)[at] = __float2bfloat16(value);
  }

private:
  bool isWide;
  int leading;
  void* start;
};

void compute(void* argument) {
  const Gemm& gemm = *static_cast<const Gemm*>(argument);
  for (int index = 0; index < gemm.batch; ++index) {
    const Mapped a(gemm.a, index), b(gemm.b, index), c(gemm.c, index);
    for (int j = 0; j < gemm.n; ++j)
      for (int i = 0; i < gemm.m; ++i) {
        float sum = 0;
        for (int l = 0; l < gemm.k; ++l)
          sum += (gemm.transa == CUBLAS_OP_N ? a.load(i, l) : a.load(l, i)) *
                 (gemm.transb == CUBLAS_OP_N ? b.load(l, j) : b.load(j, l));
        c.store(i, j, gemm.alpha * sum + (gemm.beta == 0 ? 0 : gemm.beta * c.load(i, j)));
      }
  }
}

bool isSupported(cudaDataType a, cudaDataType b, cudaDataType c, cublasComputeType_t compute) {
  if (a == CUDA_R_16BF) return b == a && (c == a || c == CUDA_R_32F) && compute == CUBLAS_COMPUTE_32F;
  return a == CUDA_R_32F && b == a && c == a &&
         (compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_FAST_TF32);
}

} // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t, void*, size_t) { return CUBLAS_STATUS_SUCCESS; }

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "invalid value" : "not supported by the stand-in";
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                          cublasOperation_t transb, int m, int n, int k, const void* alpha,
                                          const void* a, cudaDataType aType, int lda, long long strideA,
                                          const void* b, cudaDataType bType, int ldb, long long strideB,
                                          const void* beta, void* c, cudaDataType cType, int ldc,
                                          long long strideC, int batchCount, cublasComputeType_t computeType,
                                          cublasGemmAlgo_t) {
  const bool plainA = transa == CUBLAS_OP_N, plainB = transb == CUBLAS_OP_N;
  const Gemm gemm{transa,
                  transb,
                  m,
                  n,
                  k,
                  batchCount,
                  *static_cast<const float*>(alpha),
                  *static_cast<const float*>(beta),
                  {a, aType, plainA ? m : k, plainA ? k : m, lda, strideA},
                  {b, bType, plainB ? k : n, plainB ? n : k, ldb, strideB},
                  {c, cType, m, n, ldc, strideC}};
  if (std::min({m, n, k, batchCount}) < 0 || !gemm.a.isValid() || !gemm.b.isValid() || !gemm.c.isValid())
    return CUBLAS_STATUS_INVALID_VALUE;
  if (!isSupported(aType, bType, cType, computeType)) return CUBLAS_STATUS_NOT_SUPPORTED;
  // A host function keeps the stream's order, and can be captured. A graph may replay it, so its argument is kept.
  const cudaError_t status = cudaLaunchHostFunc(handle->stream, compute, new Gemm(gemm));
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                            int n, int k, const void* alpha, const void* a, cudaDataType aType, int lda,
                            const void* b, cudaDataType bType, int ldb, const void* beta, void* c,
                            cudaDataType cType, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t algo) {
  return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, a, aType, lda, 0, b, bType, ldb,
                                    0, beta, c, cType, ldc, 0, 1, computeType, algo);
}
