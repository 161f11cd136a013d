"""The checks. Each is one small function, whose words are in `kinds.toml`."""
