"""Shared errors, URLs, text, records and the data folder. Imports no other part of seospider."""
