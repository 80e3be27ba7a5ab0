"""One folder for each thing that a scene can use, with all of its code in the solver.

docs/extending.md says which files a folder may have, and how they are found.
"""
