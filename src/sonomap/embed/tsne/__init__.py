"""t-SNE, with one module for each stage. ``fit`` and ``transform`` are the entry points."""
