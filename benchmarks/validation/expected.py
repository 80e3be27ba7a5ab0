"""The figures that are known to be past their limits, so that a new miss can be told from them."""

# By method, case and figure: the value that was measured on the CPU, and why it misses.
KNOWN_MISSES = {
    ("DFSPH", "restarts", "The same, the greatest"): (
        6.1,  # This is the mean of ten runs whose crates lie a tenth of a millimetre apart.
        "a frame stores no pressures and no body's velocity, and a splash carries particles apart",
    ),
    (
        "DFSPH",
        "layers",
        "Liquids of 500 and 5000 kg/m³, in layers: worst RMS speed, % of √(g·depth)",
    ): (1.33, "at ten to one, the interface shivers as it first settles"),
}
# Splashes are chaotic and processors round differently, so a known miss may grow by this factor.
SCATTER = 1.5


def verdict(method, case, figure):
    """Return whether a figure fails the run, and what there is to say of it."""
    if (method, case, figure.name) not in KNOWN_MISSES:
        return not figure.passes, "" if figure.passes else "NEW MISS"
    measured, cause = KNOWN_MISSES[method, case, figure.name]
    if figure.passes:
        return False, "passes now, so take it out of benchmarks/validation/expected.py"
    if abs(figure.value) <= SCATTER * abs(measured):
        return False, f"known miss: {cause}"
    return True, f"WORSE than the known miss of {measured}"
