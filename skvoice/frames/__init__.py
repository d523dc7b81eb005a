"""The frame format, and the Pipeline steps that work on it."""
