"""A domain's bakes in an open file: finding, checking, running, attaching and freeing them."""
