"""Semi-supervised label propagation on plain arrays."""
