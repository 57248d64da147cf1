// Prints how many nodes a captured launch of another file has.
#include <cstdio>

void launch(cudaStream_t stream, int count, const float* x, float* y);

int main() {
  constexpr int kCount = 1024;
  float* x;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaMalloc(&x, 2 * kCount * sizeof(float));
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  launch(stream, kCount, x, x + kCount);
  cudaStreamEndCapture(stream, &graph);
  size_t nodes = 0;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  printf("%zu\n", nodes);
}
