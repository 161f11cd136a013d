"""How text becomes words, for pages and for queries alike."""
