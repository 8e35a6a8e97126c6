"""A fixed hash, which no library update can change."""

import numpy as np


def scrambled(words: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser."""
    words = (words ^ words >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> 27) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> 31
