"""Development tasks. List them with ``nox --list``."""

from pathlib import Path

import nox

nox.options.sessions = ["tests", "lint", "types", "docs"]


def install(session, extra):
    """Install the project with one extra, unless nox was told to use the current environment."""
    if session.venv_backend != "none":
        session.install("-e", f".[{extra}]")


@nox.session
def tests(session):
    """Run the tests, with the kernels checking every index."""
    install(session, "test")
    session.run("pytest", "-n", "auto", *session.posargs)


@nox.session
def oldest(session):
    """Run the tests with the lowest version of each dependency that the project declares."""
    session.install("uv")
    session.run("uv", "pip", "install", "--resolution", "lowest-direct", "-e", ".[test]")
    # Old releases call what their own newer dependencies have deprecated.
    session.run("pytest", "-n", "auto", "-W", "ignore::DeprecationWarning", *session.posargs)


@nox.session
def package(session):
    """Run the demo and a notebook from the wheel, the sdist and the git URL."""
    root, folder = Path.cwd(), Path(session.create_tmp()).resolve()
    session.install("build", "ipykernel", "nbclient")
    session.run("python", "-m", "build", "--outdir", folder, silent=True)
    session.chdir(folder)
    for source in (*folder.glob("*.whl"), *folder.glob("*.tar.gz"), f"git+{root.as_uri()}"):
        session.install(str(source))
        session.run("asdsubtype", "demo")
        session.run("python", root / "tests" / "installed.py")
        session.run("pip", "uninstall", "--quiet", "--yes", "asdsubtype")


@nox.session
def lint(session):
    """Check style, and the direction of imports."""
    install(session, "lint")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("lint-imports")


@nox.session
def types(session):
    """Check the source's type annotations."""
    install(session, "types")
    session.run("mypy")


@nox.session
def docs(session):
    """Build the manual in docs/_build."""
    install(session, "docs")
    session.run("sphinx-build", "-W", "--keep-going", "-q", "docs", "docs/_build")


@nox.session
def benchmarks(session):
    """Run the named scripts of benchmarks/, or all the timings."""
    install(session, "benchmarks")
    for name in session.posargs or [
        "resampling",
        "validity",
        "forest",
        "normative",
        "clauses",
        "trials",
        "interfaces",
        "first_use",
        "two_cores",
    ]:
        session.run("python", f"benchmarks/{name}.py")
