"""Measuring against labelled data, and tuning on it."""
