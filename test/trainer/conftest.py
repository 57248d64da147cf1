import os

# As the trainer's entry point does. It must happen before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
