"""Run a process for each notebook: in which order, how many at once, and with how many workers."""

import contextlib
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import joblib
import psutil

from vqlib.runner.notebooks import code_cells, read, short

PAPERS_FIRST = ["triangle_tree", "table2", "neuron_count", "gradient_proof"]
SUMMARIES_LAST = ["claims"]
PROCESSES_PER_CORE = 2  # between its sweeps, a notebook leaves its workers idle
WORKERS_PER_NOTEBOOK = 8  # with more to give out, another notebook is the better use
POLL_SECONDS, PROGRESS_SECONDS = 0.1, 20
ENVIRONMENT = {
    "JUPYTER_PREFER_ENV_PATH": "1",  # not a kernel of the same name in the user's home
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONUTF8": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


def share(n_notebooks: int, n_cores: int, limit: int | None) -> tuple[int, int]:
    """How many notebooks run at once, and the `n_jobs` of each."""
    processes = limit if limit and limit < n_cores else PROCESSES_PER_CORE * n_cores
    at_once = min(n_notebooks, processes, max(2, processes // WORKERS_PER_NOTEBOOK))
    return at_once, min(n_cores, processes // at_once)


def tables_read(path: Path) -> set[str]:
    """The stems that a notebook gives to `report.read`, with "" for any that it computes."""
    source = "\n".join(cell.source for cell in code_cells(read(path)))
    return set(re.findall(r'report\.read(?:\("(\w+)"\))?', source))


def waits(path: Path) -> bool:
    """Whether a notebook starts only when all others have finished, since it reads their tables.

    One that reads only tables named after the papers' chapters needs just those chapters.
    """
    return not tables_read(path) <= set(PAPERS_FIRST) or short(path) in SUMMARIES_LAST


def in_order(paths: Iterable[Path]) -> list[Path]:
    by_name = {short(path): path for path in sorted(paths)}
    others = [name for name in by_name if name not in PAPERS_FIRST + SUMMARIES_LAST]
    names = [*PAPERS_FIRST, *others, *SUMMARIES_LAST]
    return sorted((by_name[name] for name in names if name in by_name), key=waits)


@dataclass
class Progress:
    """Lines such as "[ 1:05  3/14 done] started table2"."""

    total: int
    done: int = 0
    started: float = field(default_factory=time.monotonic)
    shown: float = 0.0

    def say(self, message: str) -> None:
        self.shown = time.monotonic()
        minutes, seconds = divmod(int(self.shown - self.started), 60)
        print(f"[{minutes:2}:{seconds:02}  {self.done}/{self.total} done] {message}", flush=True)


class Job:
    """`python -m ...` in a notebook's folder, with all that it prints kept in a log."""

    def __init__(self, path: Path, arguments: list[str], output: Path, logs: Path) -> None:
        self.path, self.log_file = path, logs / path.stem
        environment = os.environ | ENVIRONMENT | {"VQLIB_OUTPUT": str(output)}
        with self.log_file.open("wb") as log:
            command = [sys.executable, "-m", *arguments]
            self.process = psutil.Popen(
                command, cwd=path.parent, env=environment, stdout=log, stderr=log
            )

    def log(self) -> str:
        return self.log_file.read_text("utf-8", errors="replace")

    def position(self) -> str:
        counts = re.findall(r"\| (\d+/\d+) \[", self.log())  # papermill's progress bar
        return short(self.path) + (f" (cell {counts[-1]})" if counts else "")

    def stop(self) -> None:
        """End the process with its kernel and the kernel's workers, which would outlive it."""
        with contextlib.suppress(psutil.NoSuchProcess):
            descendants = self.process.children(recursive=True)
            self.process.kill()
            for descendant in descendants:
                with contextlib.suppress(psutil.NoSuchProcess):
                    descendant.terminate()
        self.process.wait()


def schedule(
    paths: Iterable[Path],
    command: Callable[[Path, int], list[str]],
    output: Path,
    limit: int | None,
) -> Generator[tuple[Path, str, int], None, None]:
    """Run `python -m *command(path, n_jobs)` for each. Yield (path, log, exit status)."""
    waiting = in_order(paths)
    alone = set(filter(waits, waiting))
    needs = {path: tables_read(path) for path in waiting}
    running: list[Job] = []
    progress, n_cores = Progress(len(waiting)), joblib.cpu_count()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as logs:
        try:
            while waiting or running:
                while waiting:
                    together = 1 if waiting[0] in alone else progress.total - len(alone)
                    at_once, n_jobs = share(together, n_cores, limit)
                    is_early = any(short(job.path) in needs[waiting[0]] for job in running)
                    if len(running) >= at_once or is_early:
                        break
                    path = waiting.pop(0)
                    running.append(Job(path, command(path, n_jobs), output, Path(logs)))
                    progress.say(f"started {short(path)}")
                time.sleep(POLL_SECONDS)
                for job in [job for job in running if job.process.poll() is not None]:
                    running.remove(job)
                    progress.done += 1
                    status = job.process.returncode
                    progress.say(f"{'FAILED' if status else 'finished'} {short(job.path)}")
                    yield job.path, job.log(), status
                if time.monotonic() - progress.shown > PROGRESS_SECONDS:
                    progress.say("running " + ", ".join(job.position() for job in running))
        finally:
            for job in running:
                job.stop()
