def solve_sort():
    return 0  # stub
