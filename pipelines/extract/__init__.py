"""From bytes to a page or a list of URLs, and the sandbox in which that is done."""
