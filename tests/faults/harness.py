"""Six clients play three campaigns, and three follow them, while one thing after another breaks.

The seed fixes the faults, where each strikes and the clients' choices. Timing and dice still vary.
"""

import asyncio
import math
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import httpx

from service.store.schema import migrate
from tests.faults import checks, node
from tests.faults.players import KEY_PREFIX, Follower, Player, seated
from tests.faults.proxy import COMMITTED, DatabaseProxy, Proxy
from tests.support.client import Member, Server, expect
from tests.support.games import RANDOM
from tests.support.postgres import fetch_value
from tests.support.process import ROLLBOOK, environment, server_process

# Where a job is stopped: at a statement, or at the answer to a later one.
REBUILD_POINTS = [(b'COPY "entities"', reply) for reply in (None, b"COPY ", b"UPDATE 1")]
IMPORT_POINTS = [(b'COPY "actions"',), (b'COPY "events"',), *REBUILD_POINTS]
MIGRATION_POINTS = [(b"CREATE TABLE entities",), (b"INSERT INTO rollbook_schema",), (b"COMMIT;",)]

RELATIONS = """
SELECT ARRAY(SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1)
"""
STRAY_ROWS = " + ".join(
    f"(SELECT count(*) FROM {table} WHERE campaign NOT IN (SELECT id FROM campaigns))"
    for table in ("actions", "events", "tokens", *checks.PROJECTIONS)
)


@dataclass
class Outcome:
    faults: Counter = field(default_factory=Counter)
    retries: Counter = field(default_factory=Counter)
    acknowledged: int = 0
    refused: int = 0
    stream_connections: int = 0
    seconds_to_503: list = field(default_factory=list)


class Harness:
    def __init__(self, stack, seed):
        enter = stack.enter_context
        self.rng, self.outcome = random.Random(seed), Outcome()
        self.postgres = enter(node.primary())
        self.wire = enter(DatabaseProxy(self.postgres.url))
        self.process = enter(server_process(database_url=self.wire.url()))
        self.server = self.process.server
        # The clients come through a proxy of their own. The harness itself goes straight in.
        self.front = enter(Proxy(("127.0.0.1", self.process.port)))
        outside = Server(f"http://127.0.0.1:{self.front.port}")
        stack.callback(outside.http.close)
        self.threads = enter(ThreadPoolExecutor(1))

        seats = [seated(self.server, game) for game in RANDOM]
        self.gms = [gm for gm, _ in seats]
        self.followers = [enter(Follower(gm.on(outside))) for gm in self.gms]
        self.players = [
            Player(member.on(outside), self.rng.getrandbits(32))
            for pair in seats
            for member in pair
        ]

    def kill_server(self):
        self.process.kill()
        self.wire.cut()
        self.process.start()

    def kill_postgres(self):
        self.postgres.kill()
        gm = self.rng.choice(self.gms)
        for ask in (
            lambda: self.server.http.get("/healthz"),
            lambda: gm.request("GET", "/state"),
            lambda: gm.send({"type": "roll", "expression": "1d6"}),
        ):
            began = time.monotonic()
            expect(ask(), 503)
            self.outcome.seconds_to_503.append(time.monotonic() - began)
        self.postgres.start()

    def cut_after_commit(self):
        """PostgreSQL has committed, and the server never hears of it."""
        self.wire.trap(KEY_PREFIX.encode(), COMMITTED).wait().close()

    def cut_before_reply(self):
        """The server has answered 201, and the client never hears of it."""
        self.front.trap(KEY_PREFIX.encode(), b"HTTP/1.1 201").wait().close()

    def interrupt_rebuild(self):
        gm, generations = self.rng.choice(self.gms), "SELECT sum(generation) FROM campaigns"
        before = self.postgres.sql(generations)
        self._interrupt(REBUILD_POINTS, lambda: gm.request("POST", "/rebuild"))
        assert self.postgres.sql(generations) == before

    def interrupt_import(self):
        gm, campaigns = self.rng.choice(self.gms), "SELECT count(*) FROM campaigns"
        export, before = checks.export_of(gm), self.postgres.sql(campaigns)

        def upload():
            path = "/api/v1/campaigns/import"
            return self.server.http.post(path, content=export, headers=self.server.admin)

        self._interrupt(IMPORT_POINTS, upload)
        assert self.postgres.sql(campaigns) == before
        assert self.postgres.sql(f"SELECT {STRAY_ROWS}") == 0
        if not self.outcome.faults["interrupt_import"] % 8:
            made = expect(upload(), 201)
            copy = Member(self.server, made["id"], made["token"])
            # Its last action is the reseed.
            version = copy.state()["version"] - 1
            assert copy.state(at=version) == gm.state(at=version)

    def interrupt_migration(self):
        self.postgres.sql("CREATE DATABASE blank TEMPLATE template0")
        url = self.postgres.url_of("blank")
        with DatabaseProxy(url) as wire:
            trap = wire.trap(*self.rng.choice(MIGRATION_POINTS))
            command = [*ROLLBOOK, "migrate", "--database-url", wire.url()]
            with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE) as migration:
                try:
                    link = trap.wait()
                    self.rng.choice([migration.kill, self.kill_postgres])()
                    link.close()
                    assert b"Traceback" not in migration.communicate(timeout=60)[1]
                    assert migration.returncode != 0
                finally:
                    migration.kill()
        assert fetch_value(url, RELATIONS) == []
        asyncio.run(migrate(url))
        assert fetch_value(url, RELATIONS) == self.postgres.sql(RELATIONS)
        self.postgres.sql("DROP DATABASE blank WITH (FORCE)")

    def _interrupt(self, points, job):
        trap = self.wire.trap(*self.rng.choice(points))
        running = self.threads.submit(job)
        link = trap.wait()
        self.rng.choice([self.kill_server, self.kill_postgres, link.close])()
        link.close()
        with suppress(httpx.NetworkError, httpx.RemoteProtocolError):
            expect(running.result(), 503)

    def play(self, faults, tell, until):
        with ExitStack() as playing:
            for player in self.players:
                playing.enter_context(player)
            # Dealt from a shuffled deck, so that even a short run meets every kind.
            deck = []
            for number in range(1, faults + 1):
                if time.monotonic() > until:
                    break
                deck = deck or self.rng.sample(FAULTS, len(FAULTS))
                fault = deck.pop()
                self.rng.choice(self.players).play_on(self.rng.randint(1, 3))
                tell(number, fault.__name__)
                fault(self)
                self.outcome.faults[fault.__name__] += 1
                self._recover()

    def _recover(self):
        """Nobody restarts the server after a fault in the database. Everyone must just play on."""
        marks = [len(player.acknowledged) for player in self.players]
        for player, mark in zip(self.players, marks, strict=True):
            player.play_on(mark + 1 - len(player.acknowledged))
        assert "Traceback" not in self.process.output, self.process.output

    def judge(self):
        for gm, follower in zip(self.gms, self.followers, strict=True):
            own = [player for player in self.players if player.member.campaign == gm.campaign]
            checks.nothing_is_lost(gm, own, [follower], self.postgres.url)
            self.outcome.stream_connections += follower.connections
        for player in self.players:
            self.outcome.acknowledged += len(player.acknowledged)
            self.outcome.refused += len(player.refused)
            self.outcome.retries += player.retries
        return self.outcome


FAULTS = [
    Harness.kill_server,
    Harness.kill_postgres,
    Harness.cut_after_commit,
    Harness.cut_before_reply,
    Harness.interrupt_rebuild,
    Harness.interrupt_import,
    Harness.interrupt_migration,
]


def run(seed, faults, tell=lambda number, name: None, until=math.inf):
    with ExitStack() as stack:
        harness = Harness(stack, seed)
        harness.play(faults, tell, until)
        return harness.judge()
