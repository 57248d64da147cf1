program: drift.o
	$(NVCC) $(ARCH) $^ -o $@

drift.o: drift.cu
	$(NVCC) $(ARCH) -MMD -c $< -o $@

ifndef IGNORE_DEPFILES
-include drift.d
endif
