"""Personas working together: delegation, verification, the roundtable, panels, channels and the board."""
