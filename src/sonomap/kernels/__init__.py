"""The only importer of Numba and llvmlite: JIT decorators, their cache, SIMD and selection."""
