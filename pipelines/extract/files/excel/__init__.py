"""Excel: a heading for each visible sheet, and a block for each row, with its cells as shown."""
