import heapq

READ_SECONDS = 0.001
# Rounds, fixed shares and a window that waits for its oldest upload all take much longer on these.
UNEVEN = [1.9, 0.13, 0.21, 0.11, 0.17, 0.12, 0.19, 0.14, 0.1, 0.22, 0.15, 0.11, 1.0, 0.18, 0.12, 0.4, 0.16, 0.13]
UNEVEN_LIMIT = 3


def upload(submission, workload, costs, limit, failing=()):
    """A photo is a secret that only its read gives out, so nothing can be uploaded unread."""
    names = [f"photo{number}" for number in range(len(costs))]
    photos = [workload.secret(name) for name in names]
    links = [
        workload.job(photo, cost, workload.secret(f"link{at}"), fails=at in failing, cpu=False, noun="upload")
        for at, (photo, cost) in enumerate(zip(photos, costs, strict=True))
    ]
    for name, photo in zip(names, photos, strict=True):
        workload.job(f"read {name}", READ_SECONDS, photo, cpu=False, noun="read")
    run = submission.call("upload_all", names, limit, driver="from_a_card")
    if not failing:
        assert run.result == links
    return run


def reads_in(run):
    return [piece for piece in run.work if piece.key.startswith("read ")]


def uploads_in(run):
    return [piece for piece in run.work if not piece.key.startswith("read ")]


def peak(starts, ends):
    return max((sum(start <= now for start in starts) - sum(end <= now for end in ends) for now in starts), default=0)


def uploads_at_once(run):
    uploads = uploads_in(run)
    return peak([piece.start for piece in uploads], [piece.end for piece in uploads])


def check_limit(run, limit):
    at_once = uploads_at_once(run)
    assert run.measure("at once", at_once) <= limit, (
        f"too-many-at-once: {at_once} uploads ran at once, with a limit of {limit}."
    )


def check_time(run, limit, allowed):
    at_once = uploads_at_once(run)
    if at_once == 1 and float(run.longest_stall) > 0.1:
        cause = ""  # the general rule names the call that blocked the loop
    elif at_once == 1:
        cause = "sequential: The uploads ran one after another: your code waited{at} for each to end."
    elif at_once < limit:
        cause = f"too-few-at-once: At most {at_once} uploads ran at once, with room for {limit}."
    else:
        cause = "idle-slot: There was room for another upload, and photos were left, while your code waited{at}."
    assert run.elapsed < allowed, cause


def next_free_slot_seconds(costs, limit):
    slots = [0.0] * limit
    for cost in costs:
        heapq.heapreplace(slots, slots[0] + cost)
    return max(slots)


def test_order(submission, workload):
    run = upload(submission, workload, UNEVEN, UNEVEN_LIMIT)
    assert run.repeats == 0
    upload(submission, workload, [], UNEVEN_LIMIT)


def test_limit(submission, workload):
    run = upload(submission, workload, UNEVEN, UNEVEN_LIMIT)
    check_limit(run, UNEVEN_LIMIT)
    check_time(run, UNEVEN_LIMIT, round(sum(UNEVEN) * 0.95, 2))


def test_busy(submission, workload):
    run = upload(submission, workload, UNEVEN, UNEVEN_LIMIT)
    check_limit(run, UNEVEN_LIMIT)
    check_time(run, UNEVEN_LIMIT, round(next_free_slot_seconds(UNEVEN, UNEVEN_LIMIT) * 1.1, 2))


def test_wide(submission, workload):
    run = upload(submission, workload, [0.4] * 24, 12)
    check_limit(run, 12)
    check_time(run, 12, 1.0)


def test_read_ahead(submission, workload):
    run = upload(submission, workload, UNEVEN, UNEVEN_LIMIT)
    held = peak([piece.end for piece in reads_in(run)], [piece.end for piece in uploads_in(run)])
    assert run.measure("in memory", held) <= 3 * UNEVEN_LIMIT, (
        f"read-ahead: {held} of the {len(UNEVEN)} photos were in memory at once, read but not yet uploaded."
    )


def test_error(submission, workload):
    # As many failures as slots, with photos to spare: enough to stop a producer whose workers have died.
    run = upload(submission, workload, [0.1, 0.13, 0.17, *[0.11] * 7], 2, failing=[1, 2])
    assert run.raised()
    # The last upload fails when there is nothing left to read.
    run = upload(submission, workload, [0.1, 0.13, 0.17], 2, failing=[2])
    assert run.raised()
