def convert(cents: int, currency: str) -> int:
    """From euro cents."""
    if currency == "EUR":
        return cents
    raise NotImplementedError
