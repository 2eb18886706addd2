"""Training from a dictionary or raw text. Nothing here reads a sense-tagged corpus."""
