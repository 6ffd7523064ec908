# expect: not-replaced
import multiprocessing
import multiprocessing.connection

from webapp import BAD_GATEWAY, handle


def worker(end):
    while True:
        _i, text = end.recv()
        end.send(handle(text))


def one_round(items, size, answers):
    lost, idle, busy, procs = [], [], {}, []
    while items or busy:
        while items and len(busy) < size:
            if not idle:
                a, b = multiprocessing.Pipe()
                procs.append(multiprocessing.Process(target=worker, args=(b,)))
                procs[-1].start()
                b.close()
                idle.append(a)
            end = idle.pop()
            busy[end] = items.pop(0)
            end.send(busy[end])
        for end in multiprocessing.connection.wait(busy):
            item = busy.pop(end)
            try:
                answers[item[0]] = end.recv()
                idle.append(end)
            except EOFError:
                lost.append(item)
    for p in procs:
        p.terminate()
        p.join()
    return lost


def serve(requests, workers):
    answers = [BAD_GATEWAY for _ in requests]
    one_round(one_round(list(enumerate(requests)), workers, answers), workers, answers)
    return answers
