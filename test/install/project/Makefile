program: kernel.o main.o
	$(NVCC) -arch=sm_90 $^ -o $@

%.o: %.cu
	$(NVCC) -arch=sm_90 -MMD -dc $< -o $@

-include kernel.d main.d
