// The few cuBLAS calls that the target benchmarks make, on the CPU, so that they can run on the simulator.
// It follows cuBLAS's reference: matrices are column-major, and C is not read when beta is 0.
#include <cublas_v2.h>

#include <algorithm>
#include <vector>

struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace {

/// One matrix of a batch, as it is stored.
struct Stored {
  const void* data;
  cudaDataType type;
  int rows, columns, leading;
  long long stride;

  size_t itemBytes() const { return type == CUDA_R_32F ? 4 : 2; }
  bool isValid() const { return leading >= std::max(rows, 1); }
  char* column(int index, int number) const {
    return static_cast<char*>(const_cast<void*>(data)) +
           (index * stride + 1ll * number * leading) * itemBytes();
  }
};

struct Gemm {
  cublasOperation_t transa, transb;
  int m, n, k, batch;
  float alpha, beta;
  Stored a, b, c;
};

/// The simulator's device memory is the host's.
float load(const Stored& matrix, int index, int row, int column) {
  const char* start = matrix.column(index, column);
  if (matrix.type == CUDA_R_32F) return reinterpret_cast<const float*>(start)[row];
  return __bfloat162float(reinterpret_cast<const __nv_bfloat16*>(start)[row]);
}

void store(const Stored& matrix, int index, int row, int column, float value) {
  char* start = matrix.column(index, column);
  if (matrix.type == CUDA_R_32F)
    reinterpret_cast<float*>(start)[row] = value;
  else
    reinterpret_cast<__nv_bfloat16*>(start)[row] = __float2bfloat16(value);
}

void compute(void* argument) {
  const Gemm& g = *static_cast<const Gemm*>(argument);
  std::vector<float> a(g.m * g.k), b(g.k);
  for (int index = 0; index < g.batch; ++index) {
    for (int i = 0; i < g.m; ++i)
      for (int l = 0; l < g.k; ++l)
        a[i * g.k + l] = g.transa == CUBLAS_OP_N ? load(g.a, index, i, l) : load(g.a, index, l, i);
    for (int j = 0; j < g.n; ++j) {
      for (int l = 0; l < g.k; ++l)
        b[l] = g.transb == CUBLAS_OP_N ? load(g.b, index, l, j) : load(g.b, index, j, l);
      for (int i = 0; i < g.m; ++i) {
        float sum = 0;
        for (int l = 0; l < g.k; ++l) sum += a[i * g.k + l] * b[l];
        store(g.c, index, i, j, g.alpha * sum + (g.beta == 0 ? 0 : g.beta * load(g.c, index, i, j)));
      }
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
