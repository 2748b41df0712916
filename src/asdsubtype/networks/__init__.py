"""Which pairs of brain networks hold more differing connections than chance allows."""

from asdsubtype.networks._enrichment import NetworkEnrichment

__all__ = ["NetworkEnrichment"]
