"""ex4: this is correct until a request crashes, and slow. lesson.md has the task."""

from webapp import handle


def serve(requests: list[str], workers: int) -> list[str]:
    """Return the response to each request, in order, from a pool of that many worker processes."""
    return [handle(request) for request in requests]


def show(requests: list[str]) -> None:
    import time

    began = time.perf_counter()
    print(f"{serve(requests, workers=3)} after {time.perf_counter() - began:.1f} s", flush=True)


if __name__ == "__main__":
    from multiprocessing import Process

    show(["home:1", "cart:1", "help:1"])
    server = Process(target=show, args=(["home:0.2", "crash:0.1", "help:0.2"],))
    server.start()
    server.join()
    if server.exitcode:
        print("One request crashed, and the whole server ended: nobody got a response.")
