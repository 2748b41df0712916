"""The command line: a thin layer over :func:`read_cohort` and :func:`find_subtypes`."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import asdsubtype


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give the exit status: 0 whatever the verdict, 2 for bad input."""
    options = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            study = options.analyse(options)
        written = study.to_folder(options.out)
        print(study)
        print("Wrote", ", ".join(map(str, written)))
    except (ValueError, LookupError, OSError, ImportError) as error:
        print(f"asdsubtype: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _run(options: argparse.Namespace) -> "asdsubtype.Study":
    outputs = (options.out / name for name in asdsubtype.Study.FILES)
    if any(output.exists() and output.samefile(options.file) for output in outputs):
        raise ValueError(f"The results would overwrite {options.file}. Choose another --out.")
    data = asdsubtype.read_cohort(
        options.file,
        options.id,
        options.missing,
        options.sheet,
        decimal=options.decimal,
        encoding=options.encoding,
    )
    return asdsubtype.find_subtypes(
        data,
        options.features,
        group=options.group,
        case=options.case,
        nuisance=options.nuisance,
        external=options.external,
        subtyper=asdsubtype.SubtypeTest(check_codes=options.check_codes),
        n_jobs=options.jobs,
        random_state=options.seed,
        site=options.site,
        impute=options.impute,
        regress_out=options.regress_out,
    )


def _demo(options: argparse.Namespace) -> "asdsubtype.Study":
    print("A simulated cohort: 114 autistic children in two planted subtypes, and 96 controls.")
    return asdsubtype.find_subtypes(
        asdsubtype.datasets.make_achievement_cohort(missing=0.01, random_state=0),
        asdsubtype.datasets.ACHIEVEMENT_SCORES,
        group="group",
        case="autism",
        nuisance=["site", "age"],
        external=["verbal_memory"],
        random_state=0,
    )


def _code(text: str) -> str | dict[str, str]:
    column, _, code = text.rpartition("=")
    return {column: code} if column else text


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"asdsubtype: warning: {message}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="asdsubtype",
        description=asdsubtype.__doc__,
        epilog="The first analysis after installing compiles code, which takes some seconds.",
    )
    parser.add_argument("--version", action="version", version=asdsubtype.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = commands.add_parser("demo", help="analyse a simulated cohort")
    demo.set_defaults(analyse=_demo)
    demo.add_argument(
        "--out",
        type=Path,
        default="asdsubtype-demo",
        metavar="DIR",
        help="folder for the report and labels (default: %(default)s)",
    )

    run = commands.add_parser("run", help="analyse a cohort file")
    run.set_defaults(analyse=_run, missing=[], nuisance=[], external=[], regress_out=[])
    add = run.add_argument
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COL"}
    values: dict[str, Any] = several | {"metavar": "VALUE"}
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="CSV, TSV, Excel, SPSS or Stata, a row per participant",
    )
    add("--id", required=True, metavar="COL", help="column of participant IDs")
    add("--features", required=True, **several, help="scores in which to look for subtypes")
    add("--group", metavar="COL", help="column that tells cases from others")
    add("--case", **values, help="what marks a case there")
    add("--missing", **values, type=_code, help="codes for missing, such as -9999 or ADOS=99")
    add("--nuisance", **several, help="variables that should not explain the groups, such as site")
    add("--external", **several, help="variables on which real subtypes should differ")
    add("--site", metavar="COL", help="column of sites, if its name does not say so")
    add("--regress-out", **several, help="variables to remove from the scores first")
    add("--impute", action="store_true", help="keep participants who lack up to half the scores")
    add("--seed", type=int, default=0, metavar="N", help="random seed (default: 0)")
    add("--out", type=Path, required=True, metavar="DIR", help="folder for the report and labels")
    add("--sheet", metavar="NAME", help="worksheet, if the workbook has several")
    add("--decimal", choices=[".", ","], metavar="MARK", help="decimal mark, if it is ambiguous")
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Western Windows")
    add("--jobs", type=int, metavar="N", help="cores to use, or -1 for all (default: 1)")
    add(
        "--no-check-codes",
        dest="check_codes",
        action="store_false",
        help="accept real scores that look like missing-value codes",
    )
    return parser
