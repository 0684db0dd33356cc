"""Neural networks. Training requires PyTorch; inference with trained weights does not."""
