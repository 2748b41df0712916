"""Grow trees, route rows down them, and count shared leaves."""
