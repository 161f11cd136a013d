"""What counts as a change to a page, and when to fetch it again."""
