"""Staying fresh: what counts as a change, when to come back, and when to believe a loss."""
