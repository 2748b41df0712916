"""Model files that run no code and hold no participant."""
