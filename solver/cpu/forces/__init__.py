"""The forces other than pressure. Each has a file, unless several are fused into one pass.

`cpu/pipeline.py` puts them in order.
"""
