import asyncio
import operator
import random
from functools import partial
from itertools import pairwise

MIXED = [0.15, 0.04, 0.01, 1.0, 0.5, 0.01]
REST = 0.2
IN_A_REST, IN_A_DOCUMENT = 0.6, 1.55  # moments at which to cancel
LINGER = 3  # long enough for work that was not stopped to show itself


def index(submission, workload):
    docs = workload.jobs(6, cost=MIXED, noun="document")
    about = f"index_all of 6 documents that take {', '.join(f'{cost:g} s' for cost in MIXED)}"
    run = submission.call("index_all", docs.inputs, driver="on_the_loop", on_loop=True, about=about)
    assert run.result == docs.results
    return docs, run


def index_equal_documents(submission, workload):
    """An equal document may be crunched again, or not."""
    docs = workload.jobs(3, cost=[0.01, 0.3, 0.2], noun="document")
    picks = [0, *random.Random(1).sample([0, 1, 2], k=3), 0]
    about = f"index_all of the documents {', '.join(str(at + 1) for at in picks)}, where equal numbers are equal texts"
    run = submission.call("index_all", [docs.inputs[at] for at in picks], driver="on_the_loop", about=about)
    assert run.result == [docs.results[at] for at in picks]
    return run


def index_short_lists(submission, workload):
    docs = workload.jobs(3, cost=[1.0, 0.3, 0.2], noun="document")
    alone, pair = docs.inputs[:1], docs.inputs[1:]
    about = "index_all of a single document of 1 s; then a new call for two documents"
    run = submission.call("index_all", [alone], [pair], driver="in_rounds", on_loop=True, about=about)
    assert run.result == [docs.results[:1], docs.results[1:]]
    return docs, run


def timer_for(seconds):
    async def timer():
        await asyncio.sleep(seconds)

    return timer


def index_and_cancel(submission, workload, moment):
    docs = workload.jobs(5, cost=[0.5] * 5, noun="document")
    about = f"index_all of 5 documents of 0.5 s, cancelled after {moment:g} s"
    timer = timer_for(moment)
    run = submission.call("index_all", docs.inputs, timer, LINGER, driver="cancel_at", on_loop=True, about=about)
    run.name_rows(lambda call: "" if call.operation == "timer" else None)
    return run


def test_order(submission, workload):
    def in_order(scenario):
        docs, run = scenario(submission, workload)
        assert run.work_order == docs.inputs

    def several_calls():
        """One call ends while the other still has documents to start."""
        docs = workload.jobs(6, cost=[0.1, 0.1, 0.3, 0.2, 0.1, 0.1], noun="document")
        parts = [slice(0, 2), slice(2, 6), slice(0, 0)]
        one, other, empty = (docs.inputs[part] for part in parts)
        about = "3 calls of index_all on one loop: documents 1 and 2 beside a call for 3 to 6; then no document"
        run = submission.call("index_all", [one, other], [empty], driver="in_rounds", about=about)
        assert run.result == [docs.results[part] for part in parts]

    long_list, short_lists = partial(in_order, index), partial(in_order, index_short_lists)
    equal_documents = partial(index_equal_documents, submission, workload)
    submission.for_each([long_list, equal_documents, short_lists, several_calls], operator.call)


def test_rests(submission, workload):
    def different_documents():
        _, run = index(submission, workload)
        assert run.shortest_rest >= 0.195
        assert run.longest_rest <= 0.25

    def equal_documents():
        run = index_equal_documents(submission, workload)
        for first, then in pairwise(run.work):
            assert then.start - first.end >= 0.195, f"pause-skipped: A document started{then.at} without a full rest."

    def two_documents():
        _, run = index_short_lists(submission, workload)
        first, then = run.work[-2:]
        rest = run.measure("rest", then.start - first.end, "s")
        assert rest >= 0.195, f"pause-skipped: The second of two documents started{then.at} without a full rest."
        assert rest <= 0.25, f"pause-too-long: The second of two documents started{then.at} after too long a rest."

    submission.for_each([different_documents, equal_documents, two_documents], operator.call)


def test_long_document(submission, workload):
    _, run = index(submission, workload)
    assert run.longest_stall < 0.9


def test_responsive(submission, workload):
    def check(scenario):
        _, run = scenario(submission, workload)
        assert run.longest_stall <= 0.1

    def while_it_is_cancelled(moment):
        run = index_and_cancel(submission, workload, moment)
        run.raised()  # whether it stops is another check's question
        assert run.longest_stall <= 0.1

    check(index)
    submission.for_each([index_short_lists], check)
    submission.for_each([IN_A_DOCUMENT], while_it_is_cancelled)


def test_cancel(submission, workload):
    def stops(moment):
        run = index_and_cancel(submission, workload, moment)
        late, documents = run.starts_after("cancelled"), run.calls("document")
        went_on = run.at.caught + "{at}"
        assert late == 0, f"cancel-ignored: After the cancellation, your code{went_on} went on to another document."

        # The mark comes from the submission's process, so the judge's own times have to agree with it.
        # A loop that is blocked in a rest gets the cancellation late, and loses other points for that.
        cancelled = moment + min(float(run.longest_stall), REST) + 0.01
        assert any(call.end > moment - 0.5 for call in documents), (
            "wrong-result: Your code had stopped indexing before it was cancelled."
        )
        last = documents[-1]
        assert last.start <= cancelled, f"cancel-ignored: A document started{went_on} after the cancellation."
        assert float(run.elapsed) > moment + LINGER / 2, "cancel-ignored: The program was ended, and not just the work."

    def concerns_one_call():
        docs = workload.jobs(7, cost=[0.5, 0.1, 0.45, 0.1, 0.1, 0.15, 0.1], noun="document")
        about = (
            "index_all of documents 1 and 2, cancelled during 1; a call for 1, 3, 4 and 5 runs beside it,"
            " and a call for 6 and 7 begins right after the cancellation"
        )
        arguments = docs.inputs[:2], timer_for(0.3), [docs.inputs[0], *docs.inputs[2:5]], docs.inputs[5:]
        run = submission.call("index_all", *arguments, driver="cancel_one_of_three", about=about)
        run.name_rows(lambda call: "" if call.operation == "timer" else None)
        assert run.result == [[docs.results[0], *docs.results[2:5]], docs.results[5:]]
        late = [call for call in run.calls("document") if call.key == docs.inputs[1]]
        assert not late, f"cancel-ignored: The call that was cancelled went on to its next document{late[0].at}."

    during_a_rest, during_a_document = partial(stops, IN_A_REST), partial(stops, IN_A_DOCUMENT)
    submission.for_each([during_a_rest, during_a_document, concerns_one_call], operator.call)
