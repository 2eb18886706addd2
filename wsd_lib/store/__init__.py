"""Stores: the folder that mining writes, and everything that reads it. See docs/stores.md."""
