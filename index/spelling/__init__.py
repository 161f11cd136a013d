"""What the searcher meant to type, or is about to, judged by the indexed text."""
