"""What the owner does to a data folder by hand."""
