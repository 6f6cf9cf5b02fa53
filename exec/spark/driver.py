"""Runs mrql's jobs on Spark. It moves frames of bytes, and knows nothing of queries.

mrql starts this script with spark-submit, and names a socket that it listens on.
The first connection holds the application open. For each CONNECT on it the script
connects again, and runs the jobs of that channel one after another.
"""

from __future__ import annotations

import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from pyspark import RDD, Accumulator, AccumulatorParam, SparkConf, SparkContext, SparkFiles

# The keys of frames that are not records. Packages cluster and spark have the same.
TASK, WORK, END, REPORT = -1, -2, -3, -4
SETTINGS, CONNECT, READY, JOB, CANCEL, DONE, FAILED = -5, -6, -7, -8, -9, -10, -11

HEADER, HEADER_SIZE = ">iI", 8
MIB = 1 << 20
LEAST_MEMORY = 64 * MIB
PROGRAM = "mrql-task"

Record = tuple[int, bytes]


def read_frames(stream: IO[bytes]) -> Iterator[Record]:
    """Yields whole frames until the stream ends."""
    while len(header := stream.read(HEADER_SIZE)) == HEADER_SIZE:
        key, size = struct.unpack(HEADER, header)
        if len(payload := stream.read(size)) < size:
            return
        yield key, payload


def write_frame(stream: IO[bytes], key: int, payload: bytes = b"") -> None:
    stream.write(struct.pack(HEADER, key, len(payload)))
    stream.write(payload)


class MrqlTaskError(Exception):
    """The program ended without a report. Package spark looks for this name."""


@dataclass(frozen=True)
class Executor:
    """What the tasks of one executor share."""

    memory: int
    cores: int  # 0 for all of the machine's
    cores_per_task: int

    @staticmethod
    def of(conf: SparkConf) -> Executor:
        size = conf.get("spark.executor.memoryOverhead") or conf.get("spark.executor.memory", "1g")
        number, unit = (size := size.lower().removesuffix("b")).rstrip("kmgt"), size[-1]
        return Executor(
            memory=int(number) << {"k": 10, "g": 30, "t": 40}.get(unit, 20),
            cores=int(conf.get("spark.executor.cores", "0")),
            cores_per_task=int(conf.get("spark.task.cpus", "1")),
        )

    def task_memory(self) -> int:
        tasks = max((self.cores or os.cpu_count() or 1) // self.cores_per_task, 1)
        return max(self.memory // tasks, LEAST_MEMORY)


@dataclass(frozen=True)
class Pipe:
    """Runs each partition of an RDD through the program."""

    work: bytes
    executor: Executor
    reports: Accumulator[Any]
    tasks: dict[int, int]  # by partition

    def __call__(self, partition: int, records: Iterable[Record]) -> Iterator[Record]:
        # Before each task PySpark rereads every archive in this cache, at a cost of 100 ms.
        sys.path_importer_cache.clear()
        if partition not in self.tasks:
            return
        setup = {
            "Task": self.tasks[partition],
            "Memory": self.executor.task_memory(),
            "TempDir": os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0],
        }
        with tempfile.TemporaryFile() as errors:
            child = start_program(errors)
            assert child.stdin and child.stdout
            failures: list[BaseException] = []
            # Another thread feeds it, or both could wait on a full pipe.
            feeder = threading.Thread(target=self.feed, args=(child, setup, records, failures))
            feeder.start()
            report = None
            try:
                for key, payload in read_frames(child.stdout):
                    if key == REPORT:
                        report = payload
                        break
                    yield key, payload
            finally:
                # At the end of its input the program gives up, and removes what it was writing.
                feeder.join()
                child.stdout.close()
                with suppress(BrokenPipeError):
                    child.stdin.close()
                status = child.wait()
            if failures:
                raise failures[0]
            if report is None:
                errors.seek(0)
                said = errors.read(4096).decode(errors="replace").strip()
                raise MrqlTaskError(
                    said.splitlines()[0] if said else f"it ended with status {status}"
                )
        self.reports.add([report])

    def feed(
        self,
        child: subprocess.Popen[bytes],
        setup: dict[str, Any],
        records: Iterable[Record],
        failures: list[BaseException],
    ) -> None:
        assert child.stdin
        try:
            write_frame(child.stdin, TASK, json.dumps(setup).encode())
            write_frame(child.stdin, WORK, self.work)
            for key, payload in records:
                write_frame(child.stdin, key, payload)
            write_frame(child.stdin, END)
            child.stdin.flush()
        except BrokenPipeError:
            child.kill()  # it has ended, and said why
        except BaseException as failure:  # a fetch failed, so the input is not whole
            failures.append(failure)
            child.kill()


def start_program(errors: IO[bytes]) -> subprocess.Popen[bytes]:
    command = [SparkFiles.get(PROGRAM), "--spark-task"]
    try:
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
        )
    except OSError as error:
        raise MrqlTaskError(
            f"a worker cannot run this build of mrql ({error.strerror}); "
            "name one for the workers' platform with --spark-binary"
        ) from None


class Relay(AccumulatorParam[Any]):
    """Gathers a task's reports in a list, which the driver's Channel then takes."""

    def zero(self, value: Any) -> list[bytes]:
        return []

    def addInPlace(self, value1: Any, value2: list[bytes]) -> Any:  # noqa: N802
        value1.extend(value2)
        return value1


class Channel:
    """One connection's jobs, and the shuffles that they leave."""

    def __init__(self, context: SparkContext, connection: socket.socket) -> None:
        self.context, self.connection = context, connection
        self.output = connection.makefile("wb")
        self.sending = threading.Lock()
        self.executor = Executor.of(context.getConf())
        self.reports: Accumulator[Any] = context.accumulator(self, Relay())
        self.shuffles: dict[int, RDD[Record]] = {}
        self.running: tuple[threading.Thread, str] | None = None

    def send(self, key: int, payload: bytes = b"") -> None:
        with self.sending, suppress(OSError, ValueError):  # mrql may have hung up
            write_frame(self.output, key, payload)
            self.output.flush()

    def extend(self, reports: list[bytes]) -> None:
        for report in reports:
            self.send(REPORT, report)

    def serve(self) -> None:
        self.send(READY, str(self.context.defaultParallelism).encode())
        work = b""
        with suppress(OSError), self.connection.makefile("rb") as requests:
            for key, payload in read_frames(requests):
                if key == WORK:
                    work = payload
                elif key == JOB:
                    group = uuid.uuid4().hex
                    thread = threading.Thread(target=self.run, args=(payload, work, group))
                    self.running = thread, group
                    thread.start()
                elif key == CANCEL:
                    self.cancel()
        self.cancel()
        self.shuffles.clear()
        with self.sending, suppress(OSError), self.connection:
            self.output.close()

    def cancel(self) -> None:
        # It goes on until the job ends, which may not even have been submitted yet.
        while self.running and self.running[0].is_alive():
            self.context.cancelJobGroup(self.running[1])
            self.running[0].join(0.1)

    def run(self, request: bytes, work: bytes, group: str) -> None:
        try:
            job = json.loads(request)
            self.context.setJobGroup(group, f"mrql job {job['Number']}")
            for key, payload in self.records_of(job, work):
                self.send(key, payload)
        except Exception as failure:
            self.send(FAILED, f"{type(failure).__name__}: {failure}".encode())
        else:
            self.send(DONE)

    def records_of(self, job: dict[str, Any], work: bytes) -> list[Record]:
        by_shuffle: dict[int, dict[int, int]] = {}
        for task, feed in enumerate(job["Feeds"]):
            tasks = by_shuffle.setdefault(feed["Job"], {})
            tasks[feed["Slot"] if feed["Job"] else len(tasks)] = task
        rdds: list[RDD[Record]] = []
        wanted: list[int] = []
        count = 0
        for number, tasks in by_shuffle.items():
            rdd = self.shuffles[number] if number else self.context.parallelize([], len(tasks))
            wanted += [count + partition for partition in tasks]
            count += rdd.getNumPartitions()
            pipe = Pipe(work, self.executor, self.reports, tasks)
            rdds.append(rdd.mapPartitionsWithIndex(pipe) if work else rdd)
        output = rdds[0] if len(rdds) == 1 else self.context.union(rdds)
        if reducers := job["Reducers"]:
            # Asking for one more partition, which is empty, runs the map side alone.
            output, wanted = output.partitionBy(reducers + 1, int), [reducers]
            self.shuffles[job["Number"]] = output
        return self.context.runJob(output, lambda records: records, wanted)


def connect(path: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    return connection


def main(path: str) -> None:
    with connect(path) as control, control.makefile("rwb") as stream:
        requests = read_frames(stream)  # type: ignore[arg-type]
        conf = SparkConf().setAll(list(json.loads(next(requests)[1]).items()))
        # The program's memory lies outside the executor's heap, so a container needs room for both.
        conf.setIfMissing("spark.executor.memoryOverheadFactor", "1.25")
        conf.setIfMissing("spark.ui.showConsoleProgress", "false")
        with SparkContext(conf=conf) as context:
            for _ in requests:
                channel = Channel(context, connect(path))
                threading.Thread(target=channel.serve, daemon=True).start()


if __name__ == "__main__":
    main(sys.argv[1])
