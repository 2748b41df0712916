"""Check an installed copy, from outside the checkout. `nox -s package` runs this."""

CELLS = [
    "from asdsubtype import datasets, find_subtypes, plotting",
    "data = datasets.make_achievement_cohort(random_state=0)",
    "study = find_subtypes(data, datasets.ACHIEVEMENT_SCORES, 'group', 'autism'); study",
    "plotting.SeparationDisplay.from_estimator(study);",
]

if __name__ == "__main__":
    from importlib.metadata import files

    from nbclient import execute
    from nbformat.v4 import new_code_cell, new_notebook

    shipped = [file for file in files("asdsubtype") if file.parts[0] == "asdsubtype"]
    assert {file.suffix for file in shipped} - {".pyc"} == {
        ".py",
        ".pyi",
        ".typed",
        ".html",
        ".css",
    }
    *_, study, plot = execute(new_notebook(cells=[*map(new_code_cell, CELLS)])).cells
    assert "separated groups" in study.outputs[-1].data["text/html"]
    assert "image/png" in plot.outputs[-1].data
