"""The materials of the liquid, its foam and the open sea."""
