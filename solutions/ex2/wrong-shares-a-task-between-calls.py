# expect: raised
import asyncio

from workload import crunch

_running = {}


def _entry(doc):
    if doc not in _running:
        t = _running[doc] = asyncio.ensure_future(asyncio.to_thread(crunch, doc))
        t.add_done_callback(lambda _: _running.pop(doc, None))
    return _running[doc]


async def index_all(docs):
    out = []
    for doc in docs:
        out.append(await _entry(doc))
        await asyncio.sleep(0.2)
    return out
