"""Execute the notebooks with papermill, or check them with nbval.

python notebooks/run.py reproduce [NOTEBOOK]         rewrite the notebooks and figures/
python notebooks/run.py run NOTEBOOK name=value ...  other parameters, into runs/
python notebooks/run.py nbval [NOTEBOOK]             compare with what is stored
"""

import ast
import contextlib
import difflib
import itertools
import os
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil
import yaml

NOTEBOOKS = Path(__file__).resolve().parent
FIGURES, RUNS = NOTEBOOKS.parent / "figures", NOTEBOOKS.parent / "runs"
PAPERS_FIRST = ["triangle_tree", "table2", "neuron_count", "gradient_proof"]
SUMMARIES_LAST = ["claims", "index"]
AT_ONCE = 2
ENVIRONMENT = {
    "JUPYTER_PREFER_ENV_PATH": "1",  # not a kernel of the same name in the user's home
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONUTF8": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


def reproduce(name=""):
    """Execute into a scratch folder, and replace the stored files once all have succeeded."""
    sources = {path: path.read_bytes() for path in select(name)}
    RUNS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="reproduce-", dir=RUNS) as folder:
        scratch = Path(folder)
        for path, log, status in schedule(
            sources, lambda p: papermill(p, scratch), scratch / "out"
        ):
            if problem := failure(scratch / path.name, log, status):
                sys.exit(f"\n{path.name} failed {problem}\n\nNo stored file was changed.")
            tidy(scratch / path.name)
        for interruption in (signal.SIGINT, signal.SIGTERM):  # never stop halfway from here on
            signal.signal(interruption, signal.SIG_IGN)
        FIGURES.mkdir(exist_ok=True)
        written = files(scratch / "out")
        for file in written:
            os.replace(scratch / "out" / file, FIGURES / file)
        for file in [] if name else files(FIGURES) - written:
            print(f"Removing figures/{file}, which no notebook writes.")
            (FIGURES / file).unlink()
        edited = [path for path in sources if path.read_bytes() != sources[path]]
        for path in sources.keys() - edited:
            os.replace(scratch / path.name, path)
        listed = None
        while listed != (listed := figure_list()):  # again, if another run finished meanwhile
            (scratch / "list").write_text(listed, encoding="utf-8", newline="\n")
            os.replace(scratch / "list", FIGURES / "README.md")
    print(f"Wrote {len(written)} files to figures/; figures/README.md lists the pictures.")
    if edited:
        names = ", ".join(path.name for path in edited)
        sys.exit(f"Edited during the run, so kept as they are: {names}. Reproduce them again.")


def run(name="", *assignments):
    """Execute one notebook with other parameters, into a new folder under runs/."""
    if not name:
        sys.exit("Say which notebook, as in: make run NOTEBOOK=table2 PARAMS='n_seeds=3'")
    [path] = select(name)
    values = parse(" ".join(assignments), defaults(path))
    folders = (RUNS / f"{short(path)}-{number}" for number in itertools.count(1))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir(parents=True)
    command = [*papermill(path, folder), "--parameters_yaml", yaml.safe_dump(values)]
    [(_, log, status)] = schedule([path], lambda _: command, folder)
    if problem := failure(folder / path.name, log, status):
        sys.exit(f"\n{path.name} failed {problem}\n\nWhat it got to is in {folder}")
    tidy(folder / path.name)
    print(f"Results are in {folder}", *sorted(files(folder)), sep="\n  ")


def nbval(name=""):
    """Execute again; every printed output, and every table in figures/, must be as stored."""
    strict = ["pytest", "--nbval", "--nbval-current-env", "-q", "-x", "-p", "no:cacheprovider"]
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        for path, log, status in schedule(select(name), lambda p: [*strict, p.name], Path(folder)):
            if status:
                print(log)
                problems.append(f"{path.name} does not give its stored outputs.")
        written, stored = files(Path(folder)), files(FIGURES)
        if not (name or problems):
            problems += [f"figures/{f} is written by no notebook." for f in stored - written]
            index = FIGURES / "README.md"
            if not index.exists() or index.read_text(encoding="utf-8") != figure_list():
                problems.append("figures/README.md is stale.")
        problems += [f"figures/{file} is missing." for file in written - stored]
        for file in (file for file in written & stored if file.endswith((".csv", ".tex"))):
            old, new = (Path(f, file).read_text("utf-8").splitlines() for f in (FIGURES, folder))
            if changes := list(difflib.unified_diff(old, new, n=0))[3:13]:
                problems.append("\n  ".join([f"figures/{file} is stale:", *changes]))
    if problems:
        sys.exit("\n".join([*sorted(problems), "If the change is meant, run `make reproduce`."]))
    print("All outputs and tables are as stored.")


# Finding and executing notebooks


def short(path):
    return path.stem[3:]


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def files(folder):
    return {path.name for path in folder.glob("[!.]*") if path.is_file()} - {"README.md"}


def select(name=""):
    """The notebook of that name, with or without its number; or all of them."""
    paths = sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))
    chosen = [path for path in paths if not name or Path(name).stem in (short(path), path.stem)]
    if not chosen:
        sys.exit(f"There is no notebook {name!r}. Choose from: {', '.join(map(short, paths))}.")
    return chosen


def place(path):
    """(Whether it waits for all before it, because it reads their tables; its turn.)"""
    if short(path) in SUMMARIES_LAST:
        return True, 5 + SUMMARIES_LAST.index(short(path))
    reads = any("report.read(" in cell.source for cell in code_cells(read(path)))
    return reads, [*PAPERS_FIRST, short(path)].index(short(path))


def schedule(paths, command, output):
    """Run `python -m *command(path)` for each, two at a time. Yield (path, log, exit status)."""
    environment = os.environ | ENVIRONMENT | {"VQLIB_OUTPUT": str(output)}
    waiting, running = sorted((place(path), path) for path in paths), {}
    total, start, shown = len(waiting), time.monotonic(), 0

    def say(message):
        nonlocal shown
        shown = time.monotonic()
        minutes, seconds = divmod(int(shown - start), 60)
        done = total - len(waiting) - len(running)
        print(f"[{minutes:2}:{seconds:02}  {done}/{total} done] {message}", flush=True)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as logs:

        def log(path):
            return Path(logs, path.stem).read_text("utf-8", errors="replace")

        def progress(path):  # papermill's progress bar counts cells
            counts = re.findall(r"\| (\d+/\d+) \[", log(path))
            return short(path) + (f" (cell {counts[-1]})" if counts else "")

        try:
            while waiting or running:
                while waiting and len(running) < (1 if waiting[0][0][0] else AT_ONCE):
                    _, path = waiting.pop(0)
                    with open(Path(logs, path.stem), "wb") as file:
                        arguments = [sys.executable, "-m", *command(path)]
                        running[path] = psutil.Popen(
                            arguments, cwd=NOTEBOOKS, env=environment, stdout=file, stderr=file
                        )
                    say(f"started {short(path)}")
                time.sleep(0.1)
                for path in [path for path in running if running[path].poll() is not None]:
                    status = running.pop(path).returncode
                    say(f"{'FAILED' if status else 'finished'} {short(path)}")
                    yield path, log(path), status
                if time.monotonic() - shown > 20:
                    say("running " + ", ".join(map(progress, running)))
        finally:
            for process in running.values():
                stop(process)


def stop(process):
    """End a process with its kernel and the kernel's workers, which would outlive it."""
    with contextlib.suppress(psutil.NoSuchProcess):
        descendants = process.children(recursive=True)
        process.kill()
        for descendant in descendants:
            with contextlib.suppress(psutil.NoSuchProcess):
                descendant.terminate()
    process.wait()


def papermill(path, folder):
    target = os.path.relpath(folder / path.name, NOTEBOOKS)
    return ["papermill", path.name, target, "-k", "python3", "-l", "python", "--progress-bar"]


def failure(executed, log, status):
    """What went wrong, in plain words, or None. (papermill takes sys.exit(0) for success.)"""
    for cell in code_cells(read(executed)) if executed.exists() else []:
        for error in (output for output in cell.outputs if output.output_type == "error"):
            source = "\n".join("    " + line for line in cell.source.splitlines())
            return f"in this cell:\n\n{source}\n\n{error.ename}: {error.evalue}"
    return "outside its cells:\n\n" + "\n".join(log.splitlines()[-5:]) if status else None


def tidy(executed):
    """Drop all that differs from run to run: times, versions, widget ids, split output."""
    notebook = read(executed)
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        for key in ["papermill", "execution"] + ([] if cell.metadata.get("tags") else ["tags"]):
            cell.metadata.pop(key, None)
    for cell in code_cells(notebook):
        outputs, cell.outputs = cell.outputs, []
        for output in outputs:
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
            if cell.outputs and "name" in output and output.name == cell.outputs[-1].get("name"):
                cell.outputs[-1].text += output.text
            else:
                cell.outputs.append(output)
    executed.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def figure_list():
    """figures/README.md, from the captions that `Report.figure` leaves in the notebooks."""
    lines = [
        "# Figures\n",
        "`make reproduce` writes this folder, this list included. Each picture is here as PNG and",
        "PDF, and each table as CSV and LaTeX (for the `booktabs` package).\n",
        "| Figure | Caption | Notebook |",
        "|---|---|---|",
    ]
    for path in select():
        for output in (output for cell in code_cells(read(path)) for output in cell.outputs):
            picture = output.get("metadata", {}).get("image/png", {})
            if stem := picture.get("stem"):
                caption = " ".join(picture["alt"].split()).replace("|", r"\|")
                preview = f'<img src="{stem}.png" alt="" width="320"><br>'
                links = f"{preview}[{stem}]({stem}.png) ([PDF]({stem}.pdf))"
                lines.append(f"| {links} | {caption} | [{short(path)}](../notebooks/{path.name}) |")
    return "\n".join([*lines, ""])


# Parameters


def defaults(path):
    """The names and values in the cell tagged `parameters`."""
    values = {}
    for cell in code_cells(read(path)):
        if "parameters" in cell.metadata.get("tags", []):
            exec(cell.source, {}, values)
    return values


def parse(text, known):
    """Read `name=value name=value ...`. A value runs up to the next name, spaces and all."""
    assignment = re.compile(r"""([\w-]+)=(?:"([^"]*)"|'([^']*)'|(.*?))(?:\s+(?=[\w-]+=)|$)""")
    values, text = {}, text.strip()
    while text:
        if not (match := assignment.match(text)):
            sys.exit(f"Write parameters as name=value, not {text!r}.")
        name, value, text = match[1], match[match.lastindex], text[match.end() :]
        if name not in known:
            hint = "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(name, known, 1))
            listing = "".join(f"\n  {key} = {default!r}" for key, default in known.items())
            sys.exit(f"Unknown parameter {name!r}.{hint} This notebook takes:{listing or ' none'}")
        values[name] = convert(name, value, known[name])
    return values


def convert(name, text, default):
    """The value that the text stands for, of the same kind as the default."""
    if name.split("_")[-1] == "path" and text:
        # After `make -C`, the folder in which the user typed is not the current one.
        given = Path(text).expanduser()
        for base in (Path(os.environ.get("TYPED_IN", "")), Path()):
            if (base / given).exists():
                return str((base / given).absolute())
        sys.exit(f"{name}: there is no file {text!r}.")
    if isinstance(default, str):
        return text
    value = literal(text)
    if isinstance(default, list | tuple) and not isinstance(value, list | tuple | None):
        return [literal(item.strip()) for item in text.strip("[]()").split(",")]
    if isinstance(default, bool) and value not in (True, False):
        sys.exit(f"{name} must be true or false, not {text!r}.")
    if type(default) in (int, float) and isinstance(value, str):
        sys.exit(f"{name} must be a number, not {text!r}.")
    whole = type(default) is int and isinstance(value, float) and value.is_integer()
    return int(value) if whole else value


def literal(text):
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        if text.startswith("[") and text.endswith("]"):
            return [literal(item.strip()) for item in text[1:-1].split(",")]
        return {"true": True, "false": False}.get(text, text)


if __name__ == "__main__":
    commands = {"reproduce": reproduce, "run": run, "nbval": nbval}
    command, *arguments = sys.argv[1:] or [""]
    if command not in commands or (command != "run" and len(arguments) > 1):
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        commands[command](*arguments)
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. No stored file was changed.")
