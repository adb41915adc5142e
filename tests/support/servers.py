"""PostgreSQL and Redis on private sockets, and a Spark cluster on loopback, each for one run."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[2]


def wait_until(ready: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 120
    while not ready():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{what} did not start")
        time.sleep(0.05)


class SqlError(Exception):
    pass


class Postgres:
    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder = folder
        self.programs = programs
        # The server refuses to run as root.
        self.owner = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None

    def run(self, program: str, *arguments: str, text: str = "") -> str:
        done = subprocess.run(
            [self.programs / program, *arguments],
            input=text,
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            user=self.owner,
            env={"PGHOST": str(self.folder), "PGUSER": "tester", "PGCLIENTENCODING": "UTF8"},
        )
        if done.returncode != 0:
            raise SqlError(done.stderr)
        return done.stdout.rstrip("\n")

    def __call__(self, sql: str, database: str = "postgres") -> str:
        """Runs a script in one connection, and returns its rows."""
        return self.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", database, text=sql)

    def bytes_of(self, query: str, database: str = "postgres") -> bytes:
        return bytes.fromhex(self(query, database).removeprefix("\\x"))


@contextmanager
def postgres(*settings: str, newest: bool = False) -> Iterator[Postgres]:
    """The system's server, or conda-forge's, which has the extension in its own folders."""
    with tempfile.TemporaryDirectory(prefix="sketchline-") as name:
        # The server's user may have no way into the checkout.
        staged = Path(name) / "staged"
        if newest:
            shutil.copytree(os.environ["SKETCHLINE_NEWEST_POSTGRES"], staged, symlinks=True)
            programs = staged / "bin"
        else:
            shutil.copytree(ROOT / "build/postgres/staged", staged)
            programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
            # Debian's servers look here for extensions before their own folders.
            settings = (f"extension_destdir = '{staged}'", *settings)
        server = Postgres(Path(name), programs)
        if server.owner is not None:
            os.chown(name, server.owner, -1)
        server.run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "tester", "data")
        lines = [
            "listen_addresses = ''",
            f"unix_socket_directories = '{name}'",
            "fsync = off",
            *settings,
        ]
        (server.folder / "data/postgresql.auto.conf").write_text("\n".join(lines) + "\n")
        server.run("pg_ctl", "start", "-D", "data", "-l", "log")
        try:
            server("CREATE EXTENSION sketchline")
            yield server
        finally:
            server.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
        log = (server.folder / "log").read_text(errors="replace")
        if "terminated by signal" in log:
            raise SqlError(f"a backend crashed:\n{log[-3000:]}")


class Redis:
    def __init__(self, socket: Path) -> None:
        self.socket = socket

    def __call__(self, *words: str, last: bytes | None = None) -> bytes:
        """What redis-cli prints. `last` is one more word."""
        flags = ["-e", "-s", str(self.socket), *([] if last is None else ["-x"])]
        return subprocess.check_output(["redis-cli", *flags, *words], input=last or b"")


@contextmanager
def redis() -> Iterator[Redis]:
    with tempfile.TemporaryDirectory(prefix="sketchline-") as folder:
        server = Redis(Path(folder) / "socket")
        settings = ["--port", "0", "--unixsocket", "socket", "--save", "", "--logfile", "log"]
        with subprocess.Popen(["redis-server", *settings], cwd=folder) as process:
            try:
                wait_until(server.socket.exists, "Redis")
                yield server
            finally:
                process.terminate()


@contextmanager
def spark() -> Iterator["SparkSession"]:
    """Two executors, each a process of its own."""
    import pyspark

    os.environ.update(
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        PYSPARK_PYTHON=sys.executable,
    )
    with tempfile.TemporaryDirectory(prefix="sketchline-") as folder:
        session = (
            pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", "4")
            .config("spark.sql.warehouse.dir", folder)
            .config("spark.executorEnv.PYTHONPATH", str(ROOT / "build/site"))
            .getOrCreate()
        )
        try:
            # The driver is listed too.
            running = session.sparkContext._jsc.sc().getExecutorMemoryStatus
            wait_until(lambda: running().size() == 3, "the two executors")
            yield session
        finally:
            session.stop()
