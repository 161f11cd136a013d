"""What a fetch changes in the store: pages, links, the next visit and outages."""
