-- From format 3 to format 4.

ALTER TABLE pages ADD COLUMN cut TEXT;
