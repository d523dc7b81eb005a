"""Turning any ``X`` into mono recordings that are ready for analysis."""
