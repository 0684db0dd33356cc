"""Approximate nearest neighbors on a CUDA GPU, with PyTorch and Triton."""
