"""The bytes of a cache's files: PLY, frame records, and writing any file whole."""
