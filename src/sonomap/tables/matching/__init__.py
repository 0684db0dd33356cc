"""Record linkage: which rows of a table are which rows of an earlier version of it."""
