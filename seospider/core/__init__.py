"""What every part shares: errors, URLs, text, records and the data folder. It imports no other."""
