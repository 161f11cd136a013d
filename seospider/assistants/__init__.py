"""What AI assistants are given: who may ask, what they see, and the protocols that they speak."""
