"""All that the host runs for one call."""

from collections.abc import Callable

from grader.grading.hosting.clients import Clients
from grader.grading.hosting.loop import Loop
from grader.grading.hosting.services import Services
from grader.inside.protocol.host import Abandoned, Action, Called, Completed, HostEvent, Paused, Resume


class Host:
    def __init__(
        self, loop: Loop, services: Services, clients: Clients, converse: Callable[[Called], None] | None = None
    ) -> None:
        """`converse` takes the messages for an ordinary test. A call of a service is a JSON list."""
        self._converse = converse
        self._loop, self.services, self.clients = loop, services, clients

    def handle(self, events: list[HostEvent], paused: Paused) -> tuple[list[Action], Resume]:
        loop = self._loop
        loop.now = max(loop.now, paused.now)
        # What has come is seen before a timeout of the same moment, so that nothing that was read is lost.
        self.clients.completed.update({event.client: event for event in events if isinstance(event, Completed)})
        loop.run()
        for event in events:
            if isinstance(event, Called):
                (self._converse if self._converse and event.payload[:1] != "[" else self.services.start)(event)
            elif isinstance(event, Abandoned):
                self.services.abandon(event.call)
            elif not isinstance(event, Completed):
                self.clients.returned = True
            loop.run()
        # Going on by ourselves saves a round trip for each operation that sleeps.
        while not loop.actions and (deadline := loop.next_deadline()) is not None and deadline < paused.quiet_until:
            loop.now = deadline
            loop.run()
        actions, loop.actions = loop.actions, []
        return actions, Resume(loop.now, loop.next_deadline())
