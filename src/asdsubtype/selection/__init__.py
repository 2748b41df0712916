"""How many groups, and how stable? The methods of Chen et al. (2019)."""

from asdsubtype.selection._consensus import ConsensusSubsampler
from asdsubtype.selection._gap import GapStatisticSelector
from asdsubtype.selection._vote import ValidityIndexVote

__all__ = ["ConsensusSubsampler", "GapStatisticSelector", "ValidityIndexVote"]
