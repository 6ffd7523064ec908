"""One test's messages with the sandbox. Each of its threads is paired with a thread there."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from greenlet import getcurrent

from grader.errors import CourseError
from grader.grading.hosting.loop import Loop, current_loop
from grader.inside.protocol.host import Answer, CallBack, Called, Stop
from grader.inside.protocol.objects.peer import Message

if TYPE_CHECKING:
    from grader.grading.ordinary.peer import HostPeer

_START_A_THREAD = '[0, [], {"dict": []}]'  # the driver's first callback, without arguments


class CallEnded(BaseException):
    """The submission's process is gone. The trace says why."""


class _Channel:
    """One thread of the submission's. It waits for our answer, or we wait for its message."""

    def __init__(self, peer: "HostPeer") -> None:
        self.peer = peer
        self.call = 0
        self.inbox: deque[Message] = deque()
        self.is_served = False


class Conversation:
    def __init__(self, peer: "HostPeer", body: Callable[[], object], transcript: list[str] | None) -> None:
        """`transcript` is what the sandbox must go through first. Without one, it is made from this conversation."""
        self.loop, self.peer, self._body = Loop(), peer, body
        self._replay, self.transcript = transcript or [], list[str]() if transcript is None else None
        self.wall_clock = self.uptime = 0.0  # the sandbox's, at the start
        self.fault: CourseError | None = None
        self.body_ended = self.is_broken = self._is_over = False
        self._test: object = None  # its task
        self._servers: set[object] = set()  # the tasks that serve the submission's requests
        self._main: _Channel | None = None
        self._peers: dict[int, HostPeer] = {}  # by process
        self._channels: dict[tuple[int, str], _Channel] = {}
        self._channel_of: dict[object, _Channel] = {}  # by the host's task
        self._spare: deque[_Channel] = deque()
        self._early: dict[tuple[int, str], tuple[int, str, str]] = {}  # messages that overtook others
        self._counts: dict[int, int] = {}
        self.thread_errors: list[BaseException] = []  # as in pytest, they alone do not fail a test
        self.loop.on_error = self._on_error
        peer.begin(self)

    def receive(self, called: Called) -> None:
        try:
            number, thread, text = called.payload.split(" ", 2)
            if number == "start" and not self._peers:
                self.wall_clock, self.uptime, self._peers[called.process] = float(thread), float(text), self.peer
                self.loop.actions.append(Answer(called.call, "\n".join(self._replay)))
                return
            process = called.process
            self._early[process, number] = called.call, thread, text
            while due := self._early.pop((process, str(self._counts.get(process, 0))), None):
                self._counts[process] = self._counts.get(process, 0) + 1
                self._deliver(process, *due)
        except (Exception, CallEnded):  # a forged message can make anything raise
            self._break_off()

    def _break_off(self) -> None:
        self.is_broken = True
        self.loop.actions.append(Stop())

    def _on_error(self, error: BaseException) -> None:
        if type(error) is CallEnded:
            return
        if getcurrent() is self._test:
            raise error  # pytest catches all that a test raises, so this is a fault of ours
        if getcurrent() in self._servers:
            self._break_off()
        self.thread_errors.append(error)

    def exchange(self, message: Message) -> Message:
        if self._is_over or current_loop() is not self.loop:
            raise CallEnded
        channel = self._channel_of.get(getcurrent()) or self._attach()
        self._send(channel, message)
        self.wait_until(lambda: channel.inbox)
        channel.peer.play_effects()
        return channel.inbox.popleft()

    def wait_until(self, condition: Callable[[], object], timeout: float | None = None) -> None:
        self.loop.wait_until(lambda: self._is_over or condition(), timeout)
        if self._is_over:
            raise CallEnded

    def end(self) -> None:
        """A test that is still running is unwound, so that its fixtures are torn down."""
        self._is_over = True
        self.loop.interrupt(CallEnded)

    def _deliver(self, process: int, call: int, thread: str, text: str) -> None:
        if process not in self._peers:
            self._peers[process] = self.peer.for_child_process()
        channel = self._channels.setdefault((process, thread), _Channel(self._peers[process]))
        message, channel.call = channel.peer.decode(text), call
        if message[0] not in ("ask", "return", "raise") or len(message) < 2:
            raise ValueError("not a message")
        if message[0] == "raise" and not issubclass(type(message[1]), BaseException):
            raise ValueError("not an exception")
        if channel.is_served:
            channel.inbox.append(message)
        elif message == ("ask", "attach"):
            channel.is_served = True
            self._spare.append(channel)
        else:
            channel.is_served = True
            self._servers.add(self.loop.spawn(lambda: self._serve(channel, message)))

    def _serve(self, channel: _Channel, request: Message) -> None:
        self._channel_of[getcurrent()] = channel
        if self._main is None:
            self._main, self._test = channel, getcurrent()
            self._body()
            self.body_ended, self._test = not self._is_over, None
            self._send(channel, ("return", None))
        else:
            channel.peer.play_effects()
            self._send(channel, channel.peer.perform(request))
        channel.is_served = False
        self._servers.remove(getcurrent())
        del self._channel_of[getcurrent()]

    def _attach(self) -> _Channel:
        """For a thread of the test's own. It takes over the sandbox's thread of one that has ended, or a new one."""
        ended = [task for task in self._channel_of if task.dead]  # type: ignore[attr-defined]
        self._spare.extend(map(self._channel_of.pop, ended))
        if not self._spare:
            self.loop.actions.append(CallBack(next(iter(self._peers)), _START_A_THREAD))
            self.wait_until(lambda: self._spare)
        self._channel_of[getcurrent()] = channel = self._spare.popleft()
        return channel

    def _send(self, channel: _Channel, message: Message) -> None:
        if self._is_over:
            raise CallEnded
        text = channel.peer.encode(message)
        self.loop.actions.append(Answer(channel.call, text))
        if self.transcript is not None and channel is self._main:
            self.transcript.append(text)
