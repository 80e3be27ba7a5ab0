"""The interface that a back end implements, the plain data that crosses it, and the numbers that
all back ends work out alike.
"""
