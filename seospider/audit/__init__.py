"""A site as the spider sees it: findings, reports and a live fetch of one page."""
