"""Counts how often kazoo sleeps on a reply that it has: kazoo_batches.py FOLDER SERVERS."""

import select
import sys

from kazoo_operations import connect

zk = connect(*sys.argv[1:])
connection = zk._connection
send_ping = connection._send_ping
stalls = 0


def note_stall(timeout):
    """Only the answer to a ping wakes kazoo, once all that is left is inside its TLS library."""
    global stalls
    tls = connection._socket
    stalls += tls.pending() > 0 and not select.select([tls], [], [], 0)[0]
    send_ping(timeout)


connection._send_ping = note_stall
path = zk.create("/batches", ephemeral=True)
events = []
zk.exists(path, watch=events.append)
zk.set(path, b"an event and this reply leave together")
answers = [asked.get() for asked in [zk.set_async(path, b"") for _ in range(100)]]
zk.stop()
print(len(events), "event,", len(answers), "answers,", stalls, "stalls")
