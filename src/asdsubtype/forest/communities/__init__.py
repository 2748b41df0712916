"""Subgroups as communities in the proximities, and the checks of their forest."""
