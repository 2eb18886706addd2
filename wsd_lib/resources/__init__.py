"""Models and data that are fetched once, and the cache that holds them."""
