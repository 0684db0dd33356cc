"""Evaluation studies, their HTML report, and figures, from plain arrays."""
