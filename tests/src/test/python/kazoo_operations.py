"""Prints what kazoo gets from a server: kazoo_operations.py CLIENT_FOLDER HOST:PORT."""

import queue
import sys

from kazoo.client import KazooClient
from kazoo.exceptions import NotEmptyError


def connect(folder, hosts):
    client = KazooClient(
        hosts,
        use_ssl=True,
        ca=f"{folder}/ca.pem",
        certfile=f"{folder}/cert.pem",
        keyfile=f"{folder}/key.pem",
    )
    client.start(timeout=60)
    return client


def main():
    zk = connect(*sys.argv[1:])
    events = queue.Queue()
    print(zk.create("/kazoo", None))
    path, stat = zk.create("/kazoo/größe 名", b"", ephemeral=True, include_data=True)
    print(ascii(path), stat.dataLength)
    numbered = zk.create("/kazoo/n-", b"five!", sequence=True)
    for node in ("/kazoo", path, numbered):
        data, stat = zk.get(node, watch=events.put)
        print(ascii(node), data, stat.dataLength, zk.exists(node).dataLength)
    print(ascii(sorted(zk.get_children("/kazoo", watch=events.put))))
    names, stat = zk.get_children("/kazoo", include_data=True)
    print(len(names), stat.numChildren, zk.set(path, bytes(300)).dataLength, zk.sync("/kazoo"))
    zk.delete(numbered)
    for _ in range(3):
        event = events.get(timeout=30)
        print(event.type, ascii(event.path))
    try:
        zk.delete("/kazoo")
    except NotEmptyError:
        print("not empty")
    zk.stop()
    zk = connect(*sys.argv[1:])
    print(zk.get_children("/kazoo"), zk.delete("/kazoo"))
    zk.stop()


if __name__ == "__main__":
    main()
