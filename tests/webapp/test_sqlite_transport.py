from concurrent.futures import ThreadPoolExecutor

import pytest
from kombu import Connection

from webapp.jobs.sqlite_transport import Transport


@pytest.fixture
def connect(tmp_path):
    options = {"path": tmp_path / "broker.sqlite3"}
    return lambda: Connection(transport=Transport, transport_options=options)


def send(connect, queue, numbers):
    with connect() as connection:
        for number in numbers:
            connection.Producer().publish(number, routing_key=queue)


def drain(connect, queue):
    with connect() as connection:
        channel = connection.default_channel
        return [m.decode() for m in iter(lambda: channel.basic_get(queue, no_ack=True), None)]


def test_each_queue_keeps_its_own_messages_in_order(connect):
    send(connect, "fast", [3, 1])
    send(connect, "slow", [7])
    send(connect, "fast", [2])
    assert [drain(connect, queue) for queue in ("fast", "slow", "fast")] == [[3, 1, 2], [7], []]


def test_each_message_reaches_one_of_several_readers(connect):
    send(connect, "fast", range(600))
    with ThreadPoolExecutor(4) as readers:
        shares = list(readers.map(drain, [connect] * 4, ["fast"] * 4))
    assert sorted(number for share in shares for number in share) == list(range(600))
