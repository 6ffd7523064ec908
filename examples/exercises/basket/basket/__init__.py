from .checkout import total

__all__ = ["total"]
