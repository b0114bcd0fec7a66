"""Breaking both set-ups, one part at a time, while eight informants label and a file is imported.

It fails unless, after each fault, every acknowledged label is there once, every import is whole or
absent, the model in use loads, and every job has finished or failed with a cause.
"""

import io
import shutil
import sqlite3
import sys
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg
import redis
from celery import Celery

from benchmarks import report
from benchmarks.sites import lineup
from benchmarks.sites.crowd import Crowd
from benchmarks.sites.dragoman import Dragoman
from benchmarks.sites.production import Production
from benchmarks.sites.site import wait_until
from ml_core import runner

ROWS, OUTAGE = 12_000, 10
_LARGEST_DISK = 4 * 2**30
_TREES = "treebanks/ta_ttb-ud-train.conllu.gz"
_HALF_DONE = "SELECT 1 FROM projects_item, projects_project p WHERE projects_item.id > last_item_id"


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(otherwise)


@dataclass
class Victim:
    site: Dragoman
    project: int
    data: Path
    imports: int = 0

    @property
    def production(self) -> Production:
        assert isinstance(self.site, Production)
        return self.site

    def begin_an_import(self) -> None:
        """Return once some of its rows are written."""
        self.imports += 1
        content = lineup.pool_csv(self.data, ROWS, seed=self.imports)
        self.site.start_import(self.project, f"{self.imports}.csv", content)
        wait_until(lambda: self.site.rows(f"{_HALF_DONE} LIMIT 1"), 60, pause=0.02)

    def worker_on(self, kind: str) -> psutil.Process:
        running = f"SELECT worker FROM jobs_job WHERE kind = '{kind}' AND state = 'running'"
        ((name,),) = wait_until(lambda: self.site.rows(running), 60, pause=0.01)
        return next(process for process in self.site.workers() if name in process.cmdline())

    def kill_the_web_process(self) -> None:
        self.site.web.kill()
        self.site.web.wait()
        self.site.start_web()

    def kill_a_worker_that_is_importing(self) -> None:
        self.worker_on("import").kill()

    def kill_a_worker_that_is_refitting(self) -> None:
        self.worker_on("fit").kill()

    def kill_a_worker_that_is_training_a_parser(self) -> None:
        """In production its whole machine goes, and another must notice."""
        fields = {"set-encoder": "none", "set-epochs": 4}
        trees = {"file-train": ("trees.conllu.gz", (self.data / _TREES).read_bytes())}
        self.site.people[0].post(
            f"/projects/{self.project}/methods/parser/", data=fields, files=trees
        )
        wait_until(lambda: any(self.site.data.glob("files/checkpoints/*/0/0*/manifest.json")), 300)
        worker = self.worker_on("run")
        if isinstance(self.site, Production):
            psutil.Process(worker.ppid()).kill()
            self.site.run("worker")
        with suppress(psutil.NoSuchProcess):
            worker.kill()
        ended = "SELECT ending, log FROM methods_run WHERE ending > ''"
        ((ending, log),) = wait_until(lambda: self.site.rows(ended), 600)
        require(ending == "done" and "Taken up again" in log, log)

    def stop_redis(self) -> None:
        self.production.redis.kill()
        time.sleep(OUTAGE)
        self.production.start_redis()

    def crash_postgresql(self) -> None:
        self.production.stop_postgres()
        time.sleep(OUTAGE)
        self.production.start_postgres()

    def empty_the_broker(self) -> None:
        paused = self.site.workers("exports")
        for worker in paused:
            worker.suspend()
        for _ in range(len(paused) + 1):  # Redis hands one to each that was already listening
            fields = {"format": "csv", "content": "labelled"}
            self.site.people[0].post(f"/projects/{self.project}/export/", data=fields)
        time.sleep(1)
        if isinstance(self.site, Production):
            broker = redis.Redis("127.0.0.1", self.site.redis_port)
            lost = broker.llen("exports")
            broker.flushall()
        else:
            with closing(sqlite3.connect(self.site.data / "broker.sqlite3")) as file, file:
                lost = file.execute("DELETE FROM message").rowcount
        for worker in paused:
            worker.resume()
        require(lost, "There was no message to lose.")

    def deliver_each_task_again(self) -> None:
        with Celery(broker=self.site.variables.get("REDIS_URL")) as sender:
            if not isinstance(self.site, Production):
                sender.conf.broker_transport = "webapp.jobs.sqlite_transport:Transport"
                sender.conf.broker_transport_options = {"path": self.site.data / "broker.sqlite3"}
            for queue in ["files", "fast"] * 5:
                sender.send_task("dragoman.run_jobs", queue=queue)

    def fill_the_disk(self) -> None:
        filler, deadline = self.site.data.with_name("filler"), time.monotonic() + OUTAGE
        with filler.open("wb", buffering=0) as stream:
            while time.monotonic() < deadline:
                try:
                    stream.write(bytes(2**24))
                except OSError:  # and it goes on, to take whatever is freed
                    time.sleep(0.05)
        filler.unlink()
        if isinstance(self.site, Production):
            self.site.start_postgres()  # as Docker would

    def damage_the_pinned_model(self) -> None:
        number, _ = self.version_in_use()
        self.site.people[0].post(f"/projects/{self.project}/model/{number}/pin/")
        ((folder,),) = self.site.rows(
            f"SELECT folder FROM learning_modelversion WHERE number = {number}"
        )
        (weights,) = self.site.data.glob(f"files/models/*/{folder}/*.safetensors")
        weights.write_bytes(weights.read_bytes()[:-100] + b"noise" * 20)

    def version_in_use(self) -> tuple[int, str]:
        return self.site.rows(
            """SELECT number, guesses FROM learning_modelversion version
               JOIN learning_modelstate ON active_id = version.id"""
        )[0]

    def settle(self) -> list[str]:
        """Wait for the present jobs and for a refit after them. Retry failures, and return why."""

        def last_job() -> int | None:
            with suppress(psycopg.OperationalError):
                return self.site.rows("SELECT COALESCE(MAX(id), 1) FROM jobs_job")[0][0]
            return None

        causes: list[str] = []
        earlier = f"SELECT id, state, cause FROM jobs_job WHERE id <= {wait_until(last_job, 60)}"
        unfinished = f"{earlier} OR kind = 'import'"
        deadline = time.monotonic() + 180
        while jobs := self.site.rows(unfinished):
            require(time.monotonic() < deadline, f"These jobs hang: {jobs}")
            for job, _, cause in (job for job in jobs if job[1] == "failed"):
                require(cause, "A job failed with no cause.")
                causes.append(cause)
                self.check_imports()
                self.site.people[0].post(f"/projects/{self.project}/jobs/{job}/retry/")
            time.sleep(0.2)
        before = self.version_in_use()
        wait_until(lambda: self.version_in_use() != before, 180, pause=0.1)
        return causes

    def check_imports(self) -> None:
        shown = self.site.rows(
            """SELECT COUNT(*) FROM projects_item item, projects_project
               WHERE item.id <= last_item_id GROUP BY upload_id"""
        )
        require(set(shown) == {(ROWS,)}, f"An import is half done: {shown}")

    def check(self, crowd: Crowd) -> None:
        kept = Counter(
            token for (token,) in self.site.rows("SELECT token FROM annotation_annotation")
        )
        require(all(kept[token] == 1 for token in crowd.acknowledged), "A label is not there once.")
        ((votes,),) = self.site.rows("SELECT COUNT(*) FROM annotation_vote")
        require(votes == kept.total() and not crowd.given_twice, "The votes are miscounted.")
        self.check_imports()
        ((items,),) = self.site.rows("SELECT COUNT(*) FROM projects_item")
        require(items == ROWS * self.imports, "An import is missing, or has left rows.")
        path = f"/projects/{self.project}/model/{self.version_in_use()[0]}/download/"
        with TemporaryDirectory() as folder:
            zipfile.ZipFile(io.BytesIO(self.site.people[0].get(path).content)).extractall(folder)
            require(runner.load(next(Path(folder).iterdir())).predict(["dlo"]), "No prediction.")


FAULTS: list[Callable[[Victim], None]] = [
    Victim.kill_the_web_process,
    Victim.kill_a_worker_that_is_importing,
    Victim.kill_a_worker_that_is_refitting,
    Victim.kill_a_worker_that_is_training_a_parser,
    Victim.empty_the_broker,
    Victim.deliver_each_task_again,
    Victim.fill_the_disk,
    Victim.damage_the_pinned_model,
]
OF_SERVERS: list[Callable[[Victim], None]] = [Victim.stop_redis, Victim.crash_postgresql]


def measure(site: Dragoman, data: Path) -> Iterator[list[object]]:
    victim = Victim(site, site.create_project(), data, imports=1)
    site.import_csv(victim.project, lineup.pool_csv(data, ROWS, seed=1))
    for fault in FAULTS + OF_SERVERS * isinstance(site, Production):
        with Crowd(site, victim.project, seconds_each=1) as crowd:
            wait_until(lambda: site.rows("SELECT 1 FROM learning_modelversion"))
            victim.begin_an_import()
            started = time.monotonic()
            fault(victim)
            causes = victim.settle()
            seconds = round(time.monotonic() - started)
        victim.check(crowd)
        name = fault.__name__.replace("_", " ")
        yield [name, len(crowd.acknowledged), max(crowd.waits), seconds, " ".join(set(causes))]


def main() -> None:
    parser = report.data_parser()
    parser.add_argument("disk", type=Path, help="a file system to fill, such as a tmpfs of 2 GB")
    chosen = parser.parse_args()
    require(shutil.disk_usage(chosen.disk).total <= _LARGEST_DISK, "Give a disk of at most 4 GB.")
    Production.hosts = 2
    for kind in Dragoman, Production:
        site = kind(Path(sys.prefix), DRAGOMAN_ENCODERS="none", DRAGOMAN_CHECKPOINT_SECONDS="2")
        with TemporaryDirectory(dir=chosen.disk) as home:
            site.data = Path(home, "data")
            with site:
                header = [site.name, "labels", "longest wait, s", "all well after, s", "failures"]
                report.print_table(header, measure(site, chosen.data))


if __name__ == "__main__":
    main()
