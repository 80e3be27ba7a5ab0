"""What every other folder builds on: array types, how a setting is declared, and the numerical
parameters. Only NumPy is imported here.
"""
