"""What only shows across pages: a site's template, and pages that are copies of each other."""
