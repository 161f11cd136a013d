"""Making one request safely: the address rule, TLS and size limits."""
