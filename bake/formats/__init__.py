"""The bytes of a cache's files: the layers' columns, PLY, frame records, and writing safely."""
