"""From the store to the index, with what shows only across pages: templates, duplicates, ranks."""
