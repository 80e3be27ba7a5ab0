"""A cache's folders: adding, comparing, locking and deleting bakes, their jobs and checkpoints."""
