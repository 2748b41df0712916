"""
Pipelines and grid search
=========================

A subtyper is a scikit-learn estimator. Its ``score`` is the gain in held-out log-likelihood over
one population, so a grid search can compare methods.
"""

import matplotlib.pyplot as plt
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from asdsubtype import SubtypeTest, plotting
from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort

cohort = make_achievement_cohort(n_cases=300, random_state=0).query("group == 'autism'")
scores = cohort[list(ACHIEVEMENT_SCORES)]
known, new = scores[:-3], scores[-3:]

# %%
# Compare ways of proposing the groups. Each must pass the same test, so trying several does not
# make false subtypes more likely. Trying several sets of scores, or transformations, does.
pipeline = Pipeline([("scale", StandardScaler()), ("subtypes", SubtypeTest(random_state=0))])
grid = {"subtypes__clusterer": [None, "ward", "kmeans", GaussianMixture(2)]}
search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, cv=3).fit(known)
for clusterer, gain in zip(*grid.values(), search.cv_results_["mean_test_score"], strict=True):
    print(f"{clusterer}: {gain:.3f}")

# %%
# The best Pipeline gives its verdict, and places new participants.
print(search.best_estimator_[-1].verdict(), search.transform(new).round(2), sep="\n\n")
plotting.SeparationDisplay.from_estimator(search.best_estimator_)
plt.show()
