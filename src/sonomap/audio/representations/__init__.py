"""Intermediate representations that ``timbre``, the descriptors and onset slicing share.

Each is a class that takes a ``ChunkBatch``, so ``batch.get_or_compute(MelFrames)`` computes it
once.
"""
