"""The stages that every SPH method has: finding neighbours, and moving the particles."""
