STRICTNESS = 0
def test_c0(submission):
    assert submission.call('solve_add').result > 0 + STRICTNESS
def test_c1(submission):
    assert submission.call('solve_add').result > 1 + STRICTNESS
def test_c2(submission):
    assert submission.call('solve_add').result > 2 + STRICTNESS
def test_c3(submission):
    assert submission.call('solve_add').result > 3 + STRICTNESS
def test_c4(submission):
    assert submission.call('solve_add').result > 4 + STRICTNESS
def test_c5(submission):
    assert submission.call('solve_add').result > 5 + STRICTNESS
def test_c6(submission):
    assert submission.call('solve_add').result > 6 + STRICTNESS
def test_c7(submission):
    assert submission.call('solve_add').result > 7 + STRICTNESS
def test_c8(submission):
    assert submission.call('solve_add').result > 8 + STRICTNESS
def test_c9(submission):
    assert submission.call('solve_add').result > 9 + STRICTNESS
