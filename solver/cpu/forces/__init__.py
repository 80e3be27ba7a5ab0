"""The forces other than pressure, one to a file. `cpu/pipeline.py` puts them in order."""
