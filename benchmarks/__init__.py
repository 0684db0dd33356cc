"""Speed and quality, compared with other libraries and with targets. See docs/benchmarks.md."""
