# expect: deadlock
import queue
import threading

import gallery


def upload_all(photos, limit):
    q, res, err = queue.Queue(limit), {}, []

    def worker():
        try:
            for i, p in iter(q.get, None):
                res[i] = gallery.upload(p)
        except Exception as e:
            err.append(e)

    ts = [threading.Thread(target=worker, daemon=True) for _ in range(limit)]
    for t in ts:
        t.start()
    for item in enumerate(photos):
        while True:
            if err:
                raise err[0]
            try:
                q.put(item, timeout=0.05)
                break
            except queue.Full:
                pass
    for _ in ts:
        q.put(None)
    for t in ts:
        t.join()
    if err:
        raise err[0]
    return [v for _, v in sorted(res.items())]
