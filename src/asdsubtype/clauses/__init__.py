"""Evolved and exact interval rules, with p-values that allow for the search."""

from asdsubtype.clauses._clause import Clause, Term
from asdsubtype.clauses._estimator import ConjunctiveClauseEA
from asdsubtype.clauses._fitness import clause_fitness, expected_perfect_clauses

__all__ = ["Clause", "ConjunctiveClauseEA", "Term", "clause_fitness", "expected_perfect_clauses"]
