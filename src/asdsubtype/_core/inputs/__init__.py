"""Check what users pass, and turn it into arrays."""
