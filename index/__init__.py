"""The inverted index: its fields, text analysis, query plans, spelling and the back ends."""
