"""The data sets, which are downloaded or generated once into the directory ``SONOMAP_BENCH``.

ESC-10, GTZAN and the drums are not downloaded: supply them as docs/benchmarks.md describes.
"""
