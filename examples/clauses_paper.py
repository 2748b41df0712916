"""
Rules that mark a class (Han et al.)
====================================

The analysis of Han et al. (2022), from start to end, on pure noise of its shape.

9 autistic children and 19 controls have 276 brain and 13 behavioural features. Clauses are sought
among 21 of them. Then a larger cohort with a real interaction shows what a finding looks like.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from asdsubtype import ConjunctiveClauseEA, plotting
from asdsubtype.datasets import make_interaction

X, y, _ = make_interaction("noise", n_samples=28, n_features=289, random_state=0)
cases, controls, behavioural = y.index[y == 1], y.index[y == 0], X.columns[:13]
searched = cases[:7].append(controls[:14])

# %%
# The paper: the best eight clauses of order 2, and of order 3 with a behavioural feature.
second = ConjunctiveClauseEA.from_paper(orders=2, random_state=0)
third = ConjunctiveClauseEA.from_paper(orders=3, containing=behavioural, random_state=0)
for model in (second, third):
    print(model.fit(X.loc[searched], y[searched]).verdict(), end="\n\n")
print(second.summary()[["rule", "ppv", "coverage", "pvalue"]].head(3).to_string(), end="\n\n")
plotting.ClauseBoxDisplay.from_estimator(second, X.loc[searched], y[searched])

# %%
# Validation by nearest neighbours, with the features chosen once, or anew in every fold.
neighbours = make_pipeline(StandardScaler(), KNeighborsClassifier(3))
selector = ConjunctiveClauseEA(max_order=2, max_evaluations=0, select="top", random_state=0)
for name, model, features in (
    ("Selected outside the folds, as in the paper", neighbours, second.transform(X)),
    ("Selected inside the folds", make_pipeline(selector, neighbours), X),
):
    predicted = cross_val_predict(model, features, y, cv=LeaveOneOut())
    print(f"{name}: balanced accuracy {balanced_accuracy_score(y, predicted):.2f}")

# %%
# Prediction from a balanced training set, for children who had no part in the selection.
train = np.append(cases[:6], controls[:6])
predicted = make_pipeline(selector, neighbours).fit(X.loc[train], y[train]).predict(X.drop(train))
print(f"Held out: balanced accuracy {balanced_accuracy_score(y.drop(train), predicted):.2f}\n")

# %%
# The default, where there is something to find.
large, classes, planted = make_interaction("box", order=3, random_state=0)
model = ConjunctiveClauseEA(random_state=0).fit(large, classes)
print(f"Planted: {planted}", model.verdict(), *model.rules_["rule"], sep="\n")
plotting.ClauseBoxDisplay.from_estimator(model, large, classes)

# %%
# Every clause that the search kept, and the features of the selected ones.
plotting.PpvCoverageDisplay.from_estimator(model)
plotting.FeatureFrequencyDisplay.from_estimator(model)
plt.show()
