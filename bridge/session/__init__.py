"""A domain's bakes in an open file: checking, running, attaching and freeing them; their paths;
and the handlers.
"""
