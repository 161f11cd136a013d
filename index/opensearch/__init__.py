"""The back end that keeps the index on an OpenSearch cluster.

Each data folder writes to an OpenSearch index of its own, its *partition*, and one alias spans the
partitions of all the folders. So a folder rebuilds by filling a new partition and moving the alias,
and cannot touch another's pages. Besides pages, a partition holds its manifest and its dictionary,
which are all else that a search server needs.
"""
