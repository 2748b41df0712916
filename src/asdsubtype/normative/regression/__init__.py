"""The regressions that fit many responses at once."""
