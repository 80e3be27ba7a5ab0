"""The interface that a back end implements, and the plain data that crosses it."""
