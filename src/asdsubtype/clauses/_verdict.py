"""A search's outcome in words."""

import pandas as pd

from asdsubtype._core import counted
from asdsubtype.evidence import ALPHA


def describe(clauses: pd.DataFrame, searches: pd.DataFrame, is_top: bool) -> str:
    """Say what was selected, and what could not have been."""
    selected, n_significant = clauses[clauses["selected"]], int((clauses["pvalue"] <= ALPHA).sum())
    if len(selected):
        n_features = len({name for features in selected["features"] for name in features})
        lines = [
            f"Selected: {counted(len(selected), 'clause')} on {counted(n_features, 'feature')}."
        ]
        best = selected.iloc[0]
        lines.append(f"The best marks class {best['target']}: {best['rule']}.")
        if is_top:
            last = selected.iloc[-1]
            rivals = clauses.loc[clauses["order"] == last["order"], "fitness"]
            n_tied = int(rivals.sub(last["fitness"]).abs().lt(1e-9).sum())
            lines[0] += (
                f" They rank highest, and {(selected['pvalue'] <= ALPHA).sum()} of them are "
                "significant. Judge them only on participants who were not searched."
            ) + f" At least {n_tied} of its order tie with the last." * int(n_tied > 1)
        else:
            lines[0] += " Chance does not explain them, even allowing for the search."
    elif clauses.empty:
        lines = ["No clause is selected: the search found none that favours the class."]
    elif n_significant or is_top:
        lines = [
            "No clause is selected: those that are significant have another order than was asked "
            "for, or owe it to other features."
        ]
    else:
        lines = [
            "No clause is selected: chance explains them all, once the search is allowed for. The "
            f"best has p = {clauses['pvalue'].min():.2g}. transform gives no columns, and predict "
            'the largest class. Inside cross-validation, select="top" keeps the fittest anyway.'
        ]
    least = searches["least_pvalue"].groupby("order").min()
    if hopeless := least.index[least > ALPHA].tolist():
        lines.append(
            f"The sample is too small for any clause of order {', '.join(map(str, hopeless))} to "
            "be significant, even a perfect one. That takes more participants or fewer features."
        )
    return "\n".join(lines)
