"""The exact and the evolutionary search, on rows held as bits."""
