"""The materials of the liquid and its foam."""
