"""Network enrichment, with family-wise error control."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.special import fdtri
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Bools,
    Ints,
    ResamplingMixin,
    Seed,
    Shuffler,
    VerdictMixin,
    as_vector,
    basis,
    check_count,
    check_fraction,
    encode_groups,
    encode_labels,
    fit_method,
    listing,
    read_outcome,
    warn,
)
from asdsubtype.evidence import ALPHA
from asdsubtype.networks._hits import (
    DRAWS_PER_BLOCK,
    HitCounter,
    enrichment,
    in_tiles,
    pvalues,
    unit_residuals,
)
from asdsubtype.networks._inputs import MIN_SPARE_ROWS, nuisance_terms, read_edges
from asdsubtype.networks._means import marginal_means


class NetworkEnrichment(VerdictMixin, ResamplingMixin, BaseEstimator):
    """Find the pairs of networks in which unusually many connections relate to a group or score.

    Each edge gets a t-test, a one-way ANOVA or a test of correlation, and is a hit if its p-value
    is below `alpha`. A pair of networks is enriched if it holds more than its share of the hits.
    Edges are far from independent, so the p-values come from shuffling participants.

    Parameters
    ----------
    networks : array-like of shape (n_regions,)
        Each region's network.
    n_permutations : int, default=10000
        Shuffles.
    alpha : float, default=0.05
        The two-sided threshold for an edge.
    outcome : {"auto", "class", "continuous"}, default="auto"
        "auto" takes text, and up to 10 whole numbers, as groups.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    results_ : DataFrame
        One row per pair: `network_a`, `network_b`, `n_edges`, `n_hits`, `chi2` (0 unless there is
        an excess), `pvalue`, and `pvalue_fwe`, which allows for all pairs and is the one to report.
    means_ : DataFrame
        By pair and group: `n`, the `mean` connectivity adjusted for covariates, and its 95%
        interval (`low`, `high`). A continuous score is cut into thirds for this.
    hits_ : ndarray of shape (n_edges,)
        Which edges are hits.
    masked_edges_ : DataFrame
        The regions of each edge that was left out, and the `reason`.

    References
    ----------
    Feczko et al. (2018), NeuroImage 172, 674-688.

    Examples
    --------
    >>> from asdsubtype.datasets import make_connectomes
    >>> y = np.arange(60) % 2
    >>> X, networks = make_connectomes(y, effect=1, random_state=0)
    >>> best = NetworkEnrichment(networks, random_state=0).fit(X, y).summary().iloc[0]
    >>> best["network_a"], best["network_b"], bool(best["pvalue_fwe"] < 0.05)
    ('attention', 'visual', True)
    """

    def __init__(
        self,
        networks: Sequence[Any],
        n_permutations: int = 10_000,
        *,
        alpha: float = 0.05,
        outcome: Literal["auto", "class", "continuous"] = "auto",
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.networks = networks
        self.n_permutations = n_permutations
        self.alpha = alpha
        self.outcome = outcome
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @fit_method
    def fit(self, X: Any, y: Any, *, covariates: Any = None, groups: Any = None) -> Self:
        """Test every pair of networks.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_edges) or (n_samples, n_regions, n_regions)
            Connectivity, best as Fisher's z. Edges are in the order of ``np.triu_indices(n, 1)``.
            One that is constant, or missing for anyone, is left out with a warning.
        y : array-like of shape (n_samples,)
            Two or more groups, or a continuous score.
        covariates : data frame or array, default=None
            Complete numbers or categories to adjust for, such as age and head motion.
        groups : array-like of shape (n_samples,), default=None
            Sites, families or people with repeat scans. Within sites, which average over 10 rows,
            `y` is shuffled and their means are adjusted for. Smaller groups trade places whole.

        Returns
        -------
        self
        """
        check_count("n_permutations", self.n_permutations, 1)
        check_fraction("alpha", self.alpha)
        codes, names = encode_labels(self.networks, "networks")
        edges = read_edges(X, len(codes), self.check_codes)
        self.n_features_in_ = len(edges)
        outcome = read_outcome(as_vector(X, y, self), self.outcome, self.check_codes)
        groups = encode_groups(X, groups)
        if outcome.classes is not None and {-1, 0} <= set(outcome.classes):
            raise ValueError(
                "y holds the label -1, which marks participants who are in no subgroup. Leave them "
                "out, or rename the label."
            )
        shuffler, n = Shuffler(outcome.values, groups), edges.shape[1]
        sites = groups if shuffler.is_within_sites else None
        terms = nuisance_terms(X, covariates, sites, self.check_codes)
        nuisance = np.column_stack([np.full(n, n**-0.5), basis(terms)])
        contrasts = basis(outcome.targets.T, nuisance)
        q, spare = contrasts.shape[1], n - nuisance.shape[1] - contrasts.shape[1]
        if q < max(len(outcome.targets) - 1, 1) or spare < MIN_SPARE_ROWS:
            raise ValueError(
                f"Nothing is left to test: y follows from the covariates, or n_samples={n} is too "
                f"few for {terms.shape[1]} covariate terms. Use fewer."
            )

        regions = np.array(np.triu_indices(len(codes), 1))
        is_missing = np.isnan(edges).sum(axis=1) > 0
        units = unit_residuals(np.where(is_missing[:, None], 0, edges), nuisance)
        used = self._mask(regions, is_missing, np.count_nonzero(units, axis=1) == 0)
        low, high = np.sort(codes[regions[:, used]], axis=0)
        pairs, pair_of_edge, n_edges = np.unique(
            low * len(names) + high, return_inverse=True, return_counts=True
        )
        ratio = q * fdtri(q, spare, 1 - self.alpha)
        threshold = float(ratio / (ratio + spare))
        self.hits_ = np.sum((units @ contrasts) ** 2, axis=1) > threshold
        hits = np.bincount(pair_of_edge, self.hits_[used]).astype(int)

        by_pair = used[np.argsort(pair_of_edge, kind="stable")]
        tiles, ends = in_tiles(units[by_pair], n_edges)
        # Of three or more groups, the last adds nothing to the intercept.
        counter = HitCounter(
            ends,
            outcome.targets[: max(len(outcome.targets) - 1, 1)].T,
            nuisance,
            shuffler,
            threshold,
        )
        with self._resampling() as resampler:
            blocks = resampler.map(
                "permutations",
                counter.count,
                tiles,
                n_resamples=self.n_permutations,
                block_size=max(DRAWS_PER_BLOCK // q, 64),
            )
            statistics = enrichment(np.vstack([hits, *blocks]), n_edges)
        each, family_wise = pvalues(statistics)
        first, second = (names[part] for part in np.divmod(pairs, len(names)))
        self.results_ = pd.DataFrame(
            {
                "network_a": first,
                "network_b": second,
                "n_edges": n_edges,
                "n_hits": hits,
                "chi2": statistics[0],
                "pvalue": each,
                "pvalue_fwe": family_wise,
            }
        )
        totals = np.add.reduceat(edges[by_pair], n_edges.cumsum() - n_edges)
        index = pd.MultiIndex.from_frame(self.results_[["network_a", "network_b"]])
        people = groups if shuffler.is_constant_within else None
        self.means_ = marginal_means(totals.T / n_edges, outcome, nuisance[:, 1:], people, index)
        return self

    def summary(self) -> pd.DataFrame:
        """Give `results_`, most significant first."""
        check_is_fitted(self)
        return self.results_.sort_values(
            ["pvalue_fwe", "pvalue", "chi2"], ascending=[True, True, False]
        )

    def verdict(self) -> str:
        """Say in words how many pairs of networks are enriched."""
        check_is_fitted(self)
        enriched = self.summary().query(f"pvalue_fwe <= {ALPHA}")[["network_a", "network_b"]]
        pairs = [f"{a} with {b}" for a, b in enriched.to_numpy()]
        return (
            f"{len(pairs)} of {len(self.results_)} pairs of networks are enriched, allowing for "
            "testing them all."
        ) + f" Strongest first: {listing(pairs)}." * bool(pairs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def _mask(self, regions: Ints, is_missing: Bools, is_masked: Bools) -> Ints:
        """Record the edges that cannot be tested, and give the others."""
        reasons = np.where(is_missing, "missing", "constant")[is_masked]
        columns = {
            "region_a": regions[0, is_masked],
            "region_b": regions[1, is_masked],
            "reason": reasons,
        }
        self.masked_edges_ = pd.DataFrame(
            columns, index=pd.Index(np.flatnonzero(is_masked), name="edge")
        )
        if is_masked.all():
            raise ValueError(
                "Every edge is constant, or missing for someone. Leave out failed scans."
            )
        if is_masked.any():
            warn(
                f"Left out {is_masked.sum()} of {is_masked.size} edges: {is_missing.sum()} missing "
                f"for someone, and {np.sum(is_masked & ~is_missing)} constant. See masked_edges_."
            )
        return np.flatnonzero(~is_masked)
