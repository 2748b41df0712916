"""Find and validate subtypes in clinical cohorts, or learn that there are none."""

import lazy_loader

__version__ = "0.1.0"

# Imported on first use: scikit-learn and numba take seconds that `asdsubtype --help` need not.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
