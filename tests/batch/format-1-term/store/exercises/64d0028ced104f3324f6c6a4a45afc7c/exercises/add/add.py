def solve_add():
    return 0  # stub
