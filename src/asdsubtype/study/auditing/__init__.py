"""Faults in a table that would make false subtypes."""
