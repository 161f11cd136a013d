"""The spiders. Each only chooses a job; the frontier and the pipelines do the work."""
