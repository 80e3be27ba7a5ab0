"""One folder for each way of finding the pressure, and for the stages that these share."""
