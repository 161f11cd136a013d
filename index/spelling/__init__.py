"""Spelling correction and completion, learnt from the indexed text."""
