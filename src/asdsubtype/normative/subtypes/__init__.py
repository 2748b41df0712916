"""Spectral clustering of deviation maps."""
