from grader.suite import WouldBlock

A, B, GET = ("put", "a"), ("put", "b"), ("get",)


class Model:
    def __init__(self, size):
        self.size, self.items = size, []

    def put(self, item):
        if len(self.items) == self.size:
            raise WouldBlock
        self.items.append(item)

    def get(self):
        if not self.items:
            raise WouldBlock
        return self.items.pop(0)


def test_thread_safe(submission):
    submission.check_thread_safe("Buffer", Model, 1, operations=[A, GET])
    submission.call_together("Buffer", 1, threads=[[GET], [GET], [0.1, A, B]], model=Model)  # a lost wake-up
    submission.call_together("Buffer", 2, threads=[[A, B, A], [0.1, GET, GET]], model=Model)  # order and size
