-- From format 1 to format 2.

ALTER TABLE sites ADD COLUMN down_since REAL;
