"""A site as the spider sees it: findings, the story of one page, and exports."""
