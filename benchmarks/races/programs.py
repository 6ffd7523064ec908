"""Classic concurrent programs. Each method named in `threads` runs in a thread, and then `is_right` must hold."""

import threading
from typing import Any


class LostUpdate:
    threads, has_fault = ("add", "add"), True

    def __init__(self) -> None:
        self.count, self.lock = 0, threading.Lock()

    def add(self) -> None:
        self.count += 1

    def is_right(self) -> bool:
        return self.count == len(self.threads)


class LockedCounter(LostUpdate):
    threads, has_fault = ("add", "add", "add"), False  # type: ignore[assignment]

    def add(self) -> None:
        with self.lock:
            self.count += 1


class LockAroundEachHalf(LostUpdate):
    def add(self) -> None:
        with self.lock:
            count = self.count
        with self.lock:
            self.count = count + 1


class LockMadeOnFirstUse(LostUpdate):
    def __init__(self) -> None:
        self.count, self.locks = 0, dict[str, Any]()

    def add(self) -> None:
        if "key" not in self.locks:
            self.locks["key"] = threading.Lock()
        with self.locks["key"]:
            self.count += 1


class LockMadeUnderALock(LostUpdate):
    has_fault = False

    def __init__(self) -> None:
        self.count, self.lock, self.locks = 0, threading.Lock(), dict[str, Any]()

    def add(self) -> None:
        with self.lock:
            if "key" not in self.locks:
                self.locks["key"] = threading.Lock()
            lock = self.locks["key"]
        with lock:
            self.count += 1


class Overdraft:
    threads, has_fault = ("withdraw", "withdraw"), True

    def __init__(self) -> None:
        self.balance, self.lock = 100, threading.Lock()

    def withdraw(self) -> None:
        if self.balance >= 70:
            with self.lock:
                self.balance -= 70

    def is_right(self) -> bool:
        return self.balance == 30


class CheckedAgain(Overdraft):
    has_fault = False

    def withdraw(self) -> None:
        if self.balance >= 70:
            with self.lock:
                if self.balance >= 70:
                    self.balance -= 70


class OppositeLockOrder:
    threads, has_fault = ("forth", "back"), True

    def __init__(self) -> None:
        self.money, self.locks = [5, 5], [threading.Lock(), threading.Lock()]

    def forth(self) -> None:
        self.move(0, 1)

    def back(self) -> None:
        self.move(1, 0)

    def move(self, source: int, target: int) -> None:
        first, second = self.order(source, target)
        with self.locks[first], self.locks[second]:
            self.money[source] -= 1
            self.money[target] += 1

    def order(self, source: int, target: int) -> list[int]:
        return [source, target]

    def is_right(self) -> bool:
        return self.money == [5, 5]


class OneLockOrder(OppositeLockOrder):
    has_fault = False

    def order(self, source: int, target: int) -> list[int]:
        return sorted([source, target])


class ThreePhilosophers(OppositeLockOrder):
    threads = ("forth", "on", "around")  # type: ignore[assignment]

    def __init__(self) -> None:
        self.money, self.locks = [5, 5, 5], [threading.Lock() for _ in range(3)]

    def on(self) -> None:
        self.move(1, 2)

    def around(self) -> None:
        self.move(2, 0)

    def is_right(self) -> bool:
        return self.money == [5, 5, 5]


class PublishedTooEarly:
    threads, has_fault = ("publish", "use"), True

    def __init__(self) -> None:
        self.is_ready, self.value, self.seen = False, 0, 1

    def publish(self) -> None:
        self.is_ready = True
        self.value = 1

    def use(self) -> None:
        if self.is_ready:
            self.seen = self.value

    def is_right(self) -> bool:
        return self.seen == 1


class PublishedWhenReady(PublishedTooEarly):
    has_fault = False

    def publish(self) -> None:
        self.value = 1
        self.is_ready = True


class WaitInALoop:
    threads, has_fault = ("take", "take", "give_two"), False

    def __init__(self) -> None:
        self.items, self.lowest, self.changed = 0, 0, threading.Condition()

    def take(self) -> None:
        with self.changed:
            self.wait()
            self.items -= 1
            self.lowest = min(self.lowest, self.items)

    def wait(self) -> None:
        while not self.items:
            self.changed.wait()

    def give_two(self) -> None:
        for _ in range(2):
            with self.changed:
                self.items += 1
                self.changed.notify_all()

    def is_right(self) -> bool:
        return self.lowest == 0


class WaitAfterAnIf(WaitInALoop):
    has_fault = True

    def wait(self) -> None:
        if not self.items:
            self.changed.wait()


class LostWakeUp:
    threads, has_fault = ("wait", "signal"), True

    def __init__(self) -> None:
        self.is_set, self.changed = False, threading.Condition()

    def wait(self) -> None:
        if not self.is_set:
            with self.changed:
                self.changed.wait()

    def signal(self) -> None:
        with self.changed:
            self.is_set = True
            self.changed.notify()

    def is_right(self) -> bool:
        return self.is_set


class HarmlessRace:
    threads, has_fault = ("look_up", "look_up"), False

    def __init__(self) -> None:
        self.cache: dict[str, int] = {}

    def look_up(self) -> None:
        if "key" not in self.cache:
            self.cache["key"] = 42

    def is_right(self) -> bool:
        return self.cache == {"key": 42}
