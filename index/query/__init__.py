"""What a query means: its syntax, its filters and its terms."""
