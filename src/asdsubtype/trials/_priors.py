"""The priors of the trial model."""

from dataclasses import dataclass
from math import inf
from numbers import Real


@dataclass(frozen=True, kw_only=True)
class Priors:
    """Scales of the priors, which are all centred on 0.

    They apply to standardised predictors, and to logits or to the standardised outcome, so the
    defaults suit any units.

    Parameters
    ----------
    intercept, slope : float, default=2.5 and 1
        SDs of the normal priors on a pool's mean coefficients.
    diagnosis : float, default=1
        The same for each diagnosis constant.
    intercept_sd, slope_sd : float, default=1 and 0.5
        Scales of the half-normal priors on how much participants' coefficients vary.
    lkj : float, default=2
        The LKJ prior on their correlations: 1 is uniform, and more favours small ones.
    log_residual, log_residual_sd : float, default=1 and 0.5
        The normal prior on a pool's mean log residual SD, and the half-normal on its spread.

    Examples
    --------
    >>> from asdsubtype import HierarchicalTrialModel
    >>> from asdsubtype.datasets import make_transitive_inference
    >>> narrow = Priors(intercept=0.5)
    >>> model = HierarchicalTrialModel(priors=narrow, prior_only=True, random_state=0)
    >>> draws = model.fit(make_transitive_inference(random_state=0), "correct").posterior_
    >>> bool(0.4 < draws["population_mean"].std() < 0.6)
    True
    """

    intercept: float = 2.5
    slope: float = 1.0
    diagnosis: float = 1.0
    intercept_sd: float = 1.0
    slope_sd: float = 0.5
    lkj: float = 2.0
    log_residual: float = 1.0
    log_residual_sd: float = 0.5

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (isinstance(value, Real) and 0 < float(value) < inf):
                raise ValueError(f"The prior's {name} must be a number above 0; got {value!r}.")
