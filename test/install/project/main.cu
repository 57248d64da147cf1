__global__ void kernel(float* x);

int main(int argc, char**) {
  if (argc > 1) kernel<<<1, 32>>>(nullptr);
}
