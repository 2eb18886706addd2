"""Collocations: extracting them, counting them into rules, and applying the rules."""
