"""Bringing a project up to date: the pipeline, its maps, and network layers."""
