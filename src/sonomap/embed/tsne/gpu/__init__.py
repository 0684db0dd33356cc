"""Two-dimensional t-SNE on a CUDA GPU, with PyTorch and Triton."""
