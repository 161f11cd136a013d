"""The inverted index: text analysis, Whoosh files, queries and ranking."""
