// Writes what the GPU's tanh and tensor-core instructions return, as raw numbers, for the study `network-rounding`.
// Usage: rounding OPERANDS RESULTS. An operand is a tile's registers: activations, weights, and two kinds of sums.
#include <approxcc/network.h>

#include <cstdio>
#include <cstdlib>

using namespace approxcc::device;

constexpr int kLanes = 1 << 16;

struct LaneOperands {
  HalfTile activations, weights, halfSums;
  FloatTile floatSums;
};

struct LaneResults {
  HalfTile halfSums;
  FloatTile floatSums;
  /// Of the fp16 number whose bits are the lane's index.
  float tanhHalf, tanhFloat, tanhPrecise;
};

__global__ void probe(const LaneOperands* operands, LaneResults* results) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  const LaneOperands in = operands[index];
  LaneResults out{in.halfSums, in.floatSums};
  multiplyAdd(out.halfSums, in.activations, in.weights);
  multiplyAdd(out.floatSums, in.activations, in.weights);
  const float x = toFloats(index).x;
  out.tanhHalf = toFloats(Activate<Activation::Tanh>::halves(index)).x;
  asm("tanh.approx.f32 %0, %1;" : "=f"(out.tanhFloat) : "f"(x));
  out.tanhPrecise = Activate<Activation::Tanh>::precise(x);
  results[index] = out;
}

void check(bool succeeded, const char* step) {
  if (!succeeded) std::fprintf(stderr, "rounding: cannot %s\n", step), std::exit(1);
}

int main(int argc, char** argv) {
  check(argc == 3, "run without two file names");
  static LaneOperands operands[kLanes];
  static LaneResults results[kLanes];
  std::FILE *input = std::fopen(argv[1], "rb"), *output = std::fopen(argv[2], "wb");
  check(input && output && std::fread(operands, sizeof operands, 1, input) == 1, "open the files");
  LaneOperands* in;
  LaneResults* out;
  check(!cudaMalloc(&in, sizeof operands) && !cudaMalloc(&out, sizeof results), "allocate");
  check(!cudaMemcpy(in, operands, sizeof operands, cudaMemcpyHostToDevice), "copy the operands");
  probe<<<kLanes / 256, 256>>>(in, out);
  check(!cudaGetLastError() && !cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost),
        "run the kernel");
  check(std::fwrite(results, sizeof results, 1, output) == 1 && std::fclose(output) == 0,
        "write the results");
}
