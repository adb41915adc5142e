"""Building a Redis-compatible HyperLogLog, beside a server's own PFADD."""

import socket
from functools import partial

import pyarrow as pa
import servers
from timing import header, race, row

import sketchline

COUNT = 5_000_000
PER_COMMAND = 1000
ROUNDS = 5


def commands_for(keys: list[str]) -> bytes:
    words = [["PFADD", "key", *keys[i : i + PER_COMMAND]] for i in range(0, COUNT, PER_COMMAND)]
    return "".join(
        f"*{len(some)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in some)
        for some in [["DEL", "key"], *words]
    ).encode()


def send(server: servers.Redis, commands: bytes) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(server.socket))
        connection.sendall(commands)
        connection.makefile("rb").read(len(b":1\r\n") * (COUNT // PER_COMMAND + 1))


def build(keys: pa.Array) -> bytes:
    sketch = sketchline.RedisHll()
    sketch.update(keys)
    return sketchline.export_sketch("redis-hll", sketch)


if __name__ == "__main__":
    header("Keys", "Sketchline", "Inside PFADD", "PFADD through a socket")
    columns = {
        "strings of 6-12 bytes": [f"user-{n}" for n in range(COUNT)],
        "strings of 36 bytes": [f"{n * 2654435761:036x}" for n in range(COUNT)],
        "integers": list(range(COUNT)),
    }
    for label, keys in columns.items():
        with servers.redis() as server:
            commands = commands_for(list(map(str, keys)))  # type: ignore[call-overload]
            own, whole = race(
                [partial(build, pa.array(keys)), partial(send, server, commands)], ROUNDS
            )
            counters = server("INFO", "commandstats").decode().split("cmdstat_pfadd:")[1]
            inside = int(counters.split("usec=")[1].split(",")[0]) / 1e6 / (ROUNDS + 1)
        peers = (f"{time / COUNT * 1e9:.1f} ns, **{time / own:.1f}x**" for time in (inside, whole))
        row(label, f"{own / COUNT * 1e9:.1f} ns", *peers)
