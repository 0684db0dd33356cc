"""Scores of an embedding: how well it preserves neighborhoods and separates classes."""

from sonomap.metrics.classes import class_separation, knn_error
from sonomap.metrics.neighborhoods import continuity, trustworthiness
from sonomap.metrics.score import Score

__all__ = ["Score", "class_separation", "continuity", "knn_error", "trustworthiness"]
