"""Switches that Linux keeps for each process."""

PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER, PR_SET_THP_DISABLE = 4, 36, 41


def set_option(option: int, on: bool) -> None:
    import ctypes

    ctypes.pythonapi.prctl(option, *map(ctypes.c_ulong, (on, 0, 0, 0)))
