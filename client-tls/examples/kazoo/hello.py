"""python3 hello.py CLIENT_FOLDER CONNECT_STRING"""

import sys

from kazoo.client import KazooClient

folder, servers = sys.argv[1:]
client = KazooClient(
    servers,
    use_ssl=True,
    ca=f"{folder}/ca.pem",
    certfile=f"{folder}/cert.pem",
    keyfile=f"{folder}/key.pem",
    check_hostname=True,
)
client.start()
try:
    path = client.create("/kazoo-", b"hello from kazoo", ephemeral=True, sequence=True)
    print(f"{path}: {client.get(path)[0].decode()}")
finally:
    client.stop()
    client.close()
