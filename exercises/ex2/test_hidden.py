MIXED = [0.15, 0.01, 1.0, 0.04, 0.5, 0.01]


def index(submission, workload):
    docs = workload.jobs(6, cost=MIXED, noun="document")
    run = submission.call("index_all", docs.inputs, driver="on_the_loop", on_loop=True)
    assert run.result == docs.results
    return docs, run


def test_order(submission, workload):
    docs, run = index(submission, workload)
    assert run.work_order == docs.inputs


def test_rests(submission, workload):
    _, run = index(submission, workload)
    assert run.shortest_rest >= 0.195
    assert run.longest_rest <= 0.25


def test_long_document(submission, workload):
    _, run = index(submission, workload)
    assert run.longest_stall < 0.9


def test_responsive(submission, workload):
    _, run = index(submission, workload)
    assert run.longest_stall <= 0.1


def test_cancel(submission, workload):
    docs = workload.jobs(5, cost=[0.5] * 5, noun="document")
    during_a_rest, during_a_document = 0.6, 0.9
    for moment in (during_a_rest, during_a_document):
        run = submission.call("index_all", docs.inputs, moment, driver="cancel_after")
        assert run.starts_after("cancelled") == 0
