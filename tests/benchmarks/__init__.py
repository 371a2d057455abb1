import os

# As in Batao's own processes, and before NumPy loads: its idle threads would count as CPU time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
