"""Corpora as DataFrames with a row per recording: your own, public ones and synthetic ones."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
