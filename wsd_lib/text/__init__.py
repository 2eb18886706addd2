"""From files to records, sentences, tokens and occurrences."""
