"""Classifiers for frames, grey zones and several vowels."""
