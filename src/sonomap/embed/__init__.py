"""Embedding methods, which map the rows of a matrix to low-dimensional positions."""
