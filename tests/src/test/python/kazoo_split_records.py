"""Reads through a relay that cuts both streams anywhere: kazoo_split_records.py FOLDER PORT."""

import random
import socket
import sys
import threading

from kazoo_operations import connect

ROUNDS = 10


def pump(source, target, seed):
    cuts = random.Random(seed)
    try:
        while piece := source.recv(cuts.choice([1, 2, 5, 40, 700])):
            target.sendall(piece)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        pass  # the other direction has closed


def relay(listener, port):
    for seed in range(ROUNDS):
        client, _ = listener.accept()
        server = socket.create_connection(("127.0.0.1", port))
        for ends in ((client, server), (server, client)):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=pump, args=(*ends, seed), daemon=True).start()


listener = socket.create_server(("127.0.0.1", 0))
threading.Thread(target=relay, args=(listener, int(sys.argv[2])), daemon=True).start()
good = 0
for size in range(ROUNDS):
    zk = connect(sys.argv[1], f"127.0.0.1:{listener.getsockname()[1]}")
    data = random.Random(size).randbytes(size * 7000)
    good += zk.get(zk.create("/split", data, ephemeral=True))[0] == data
    zk.stop()
print(good, "of", ROUNDS)
