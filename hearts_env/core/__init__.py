"""The compiled core: the only copy of the rules. Internal; kernels trust their callers."""
