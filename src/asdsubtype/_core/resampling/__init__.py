"""Seeded loops on any workers, their draws, and their p-values."""
