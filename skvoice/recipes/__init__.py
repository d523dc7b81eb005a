"""Ready estimators that take recordings: the recommended two, and the five papers' systems."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
