"""The papers that a report cites."""

from typing import Any

from asdsubtype.study.reporting._report import settings_of

_CHEN = "Chen et al. (2019), doi:10.1177/2167702618809353"
_ZABIHI = "Zabihi et al. (2020), doi:10.1038/s41398-020-01057-0"
PAPERS = {
    "GapStatisticSelector": f"Tibshirani et al. (2001), doi:10.1111/1467-9868.00293; {_CHEN}",
    "ValidityIndexVote": f"Charrad et al. (2014), doi:10.18637/jss.v061.i06; {_CHEN}",
    "ConsensusSubsampler": f"Monti et al. (2003), doi:10.1023/A:1023949509487; {_CHEN}",
    "RFProximityCommunities": "Feczko et al. (2018), NeuroImage 172, 674",
    "NetworkEnrichment": "Feczko et al. (2018), NeuroImage 172, 674",
    "NormativeDeviation": _ZABIHI,
    "SpectralSubtypes": _ZABIHI,
    "ConjunctiveClauseEA": "Han et al. (2022), doi:10.1371/journal.pone.0269773",
    "HierarchicalTrialModel": "Kao et al. (2024), doi:10.1002/aur.3225",
}


def citations(model: Any) -> str:
    """Cite the methods in an estimator or Pipeline."""
    settings = settings_of(model)
    papers = dict.fromkeys(paper for name, paper in PAPERS.items() if name in settings)
    return f"References: {'; '.join([*papers, 'Pedregosa et al. (2011), JMLR 12, 2825'])}."
