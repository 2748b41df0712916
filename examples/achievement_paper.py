"""
Achievement subtypes (Chen et al.)
==================================

The analysis of Chen et al. (2019), from start to end, on a simulated cohort of its shape.

114 autistic children in two planted subtypes are compared with 96 matched controls, who are one
population. Where a step of the paper can mislead, the valid one is shown beside it.
"""

# sphinx_gallery_thumbnail_number = 7

import matplotlib.pyplot as plt
import pandas as pd

from asdsubtype import (
    ConsensusSubsampler,
    GapStatisticSelector,
    SubtypeTest,
    ValidityIndexVote,
    plotting,
    profiling,
)
from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort

SCORES = list(ACHIEVEMENT_SCORES)
DOMAINS = {"math": SCORES[:2], "reading": SCORES[2:]}
COMPLEXITY = {"low": SCORES[::2], "high": SCORES[1::2]}
MEMORY = ["verbal_memory", "spatial_memory", "executive_memory"]
# The paper takes 10,000 subsamples, which is the default of from_paper().
QUICK = {"n_subsamples": 1000, "random_state": 0}


def show(title, table):
    print(f"\n{title}\n{table.round(3).to_string()}")


data = make_achievement_cohort(n_controls=218, random_state=0)
data = data.join(profiling.composite_scores(data, DOMAINS))
cases = data[data["group"] == "autism"]

# %%
# Controls of the same age and IQ.
match = profiling.match_controls(
    cases, data[data["group"] == "control"], ["age", "iq"], n_controls=96
)
controls = match.controls
show("Balance", match.balance.T.astype(float))

# %%
# Is there more than one group? Dominance measures stability; the verdict is the test.
cohorts = {"autism": cases[SCORES], "controls": controls[SCORES]}
gaps = {name: GapStatisticSelector.from_paper(**QUICK).fit(X) for name, X in cohorts.items()}
show("Gap dominance", pd.DataFrame({name: gap.dominance_ for name, gap in gaps.items()}))
for name, X in cohorts.items():
    print(f"\n{name}: {SubtypeTest(random_state=0).fit(X).verdict()}")
plotting.DominanceDisplay.from_estimator(gaps["autism"])

# %%
# How many groups, by the vote of 30 indices?
vote = ValidityIndexVote.from_paper(**QUICK).fit(cases[SCORES])
show("NbClust's vote", vote.summary())
plotting.VotesDisplay.from_estimator(vote)
plotting.IndexCurvesDisplay.from_estimator(vote)
plotting.DendrogramDisplay.from_estimator(vote)
plotting.MembershipFlowDisplay.from_estimator(vote)

# %%
# How consistently do two children cluster together?
consensus = ConsensusSubsampler.from_paper(**QUICK).fit(cases[SCORES])
show("Consensus", consensus.summary()[["pac", "hit_rate", "false_alarm_rate", "ari"]])
plotting.ConsensusDisplay.from_estimator(consensus)

# %%
# What are the subtypes like? These scores formed them, so there are no p-values.
profiler = profiling.SubtypeProfiler(cases, vote.labels_, SCORES, controls=controls)
anova = profiler.mixed_anova({"domain": DOMAINS, "complexity": COMPLEXITY})
show("Mixed ANOVA", anova[["F", "df", "df_error", "partial_eta_squared"]])
plotting.ProfileDisplay.from_profiles(profiler.profiles())
plotting.ProfileDisplay.from_profiles(profiler.profiles(SCORES + MEMORY), kind="radar")

# %%
# Do they achieve what their IQ would predict?
show("Composites less IQ", profiler.profiles(list(DOMAINS), baseline="iq").iloc[:, :6])
deviance = plotting.ProfileDisplay.from_profiles(profiler.profiles(baseline="iq"))
deviance.ax_.set_ylabel("Mean score less IQ")

# %%
# What goes with them?
others = ["severity", "iq", *MEMORY]
show("Other variables", profiler.compare(others, covariates=["age"], random_state=0))
show("Membership", profiler.membership(MEMORY, covariates=["age"]))
show("Beyond the scores themselves", profiler.beyond_scores(MEMORY, random_state=0))

# %%
# Which parts of working memory predict mathematics?
model = {"outcome": "math", "predictors": MEMORY, "covariates": ["age", "iq"]}
show("Regression", profiling.multiple_regression(cases, **model))
show("Cross-validation", profiling.predictor_stability(cases, **model, random_state=0))
plt.show()
