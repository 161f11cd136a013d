"""What the link graph and a site's record say about a page: PageRank and site weight."""
