"""Tests against the projects and feature vectors that release 0.1 produced."""
