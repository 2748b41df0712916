"""The size limit of methods that compare all pairs of rows."""

# A matrix of distances then takes 3.2 GB.
MAX_ROWS_IF_QUADRATIC = 20_000


def refuse_if_too_many(n: int, method: str, remedy: str) -> None:
    """Refuse too large a cohort for a method whose cost grows with the square of the rows."""
    if n > MAX_ROWS_IF_QUADRATIC:
        raise ValueError(
            f"{method} takes at most {MAX_ROWS_IF_QUADRATIC:,} rows; got {n:,}. {remedy}, or fit "
            "on a sample and predict the rest."
        )
