"""`train` and `resume`: from a config to a run folder, on one worker or many."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import torch

from hearts_env.agents.generators import seeded
from hearts_env.errors import InputError
from hearts_env.files.textfile import AnyPath

from .. import run_folder
from ..config import Config, ConfigSource, Overrides, load_config, save_config, stored_config
from ..config.loading import override_texts
from ..errors import Interrupted, TrainingError
from ..selfplay.cluster import Cluster
from ..selfplay.device import explaining_a_full_gpu
from .dependencies import source_of
from .job import Job, StoredRun, new_job, resumed_job
from .logs import ProgressDisplay, metrics_log
from .loop import Bookkeeper, run_updates
from .monitor import ProgressMonitor
from .resources import require_room, torchrun_workers, under_torchrun, worker_count
from .signals import catching_stops
from .workers import join_leader, joined_under_torchrun, local_cluster

# Reads and checks a run, then takes its folder for as long as the stack lasts.
Opening = Callable[[ExitStack], tuple[Job, Path]]


def train(
    config: ConfigSource = "quick",
    overrides: Overrides = (),
    *,
    out: AnyPath | None = None,
    allow: Collection[str] = (),
    auto_resume: bool = False,
    progress: bool = False,
) -> Path:
    """Train an agent by self-play, and return its run folder.

    `config` is a bundled name, a YAML file or a dict; `overrides` are `key=value` texts or a dict.
    Without `out`, the folder is a new one under `runs`. With `auto_resume`, a run that `out`
    already holds goes on, if it has this config. `allow` lists modules that checkpoints may import.
    """
    restarted = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0") != "0"
    if out is None and (auto_resume or under_torchrun()):
        raise InputError("give --out, so that the job finds its run again when it is restarted")

    def open_run(stack: ExitStack) -> tuple[Job, Path]:
        checked = load_config(config, overrides)
        folder = None if out is None else Path(out).expanduser()
        if folder and (auto_resume or restarted) and (folder / run_folder.CONFIG).exists():
            for key in StoredRun(folder, checked.allowing(allow)).differing_keys(checked):
                if key != "workers":  # A job may come back on another machine.
                    raise InputError(
                        f"{folder} holds a run with another {key}: choose another --out"
                    )
            own = map(source_of, checked.own_code.values())  # The user has just named it all.
            return _reopen(stack, folder, (), [*checked.allowing(allow), *own])
        if folder:
            run_folder.refuse_used(folder)
        job = new_job(checked, allow)
        _rehearse(stack, job)
        name = Path(config).stem if isinstance(config, str | os.PathLike) else "run"
        folder = folder or run_folder.unused_folder(name)
        stack.enter_context(run_folder.locked(folder))
        run_folder.refuse_used(folder)  # Another trainer may have come and gone meanwhile.
        job.needs.write(folder)
        save_config(job.config, folder / run_folder.CONFIG)
        return job, folder

    return _run(open_run, progress)


def resume(
    folder: AnyPath,
    overrides: Overrides = (),
    *,
    allow: Collection[str] = (),
    progress: bool = False,
) -> Path:
    """Go on with a run from its last checkpoint. A larger budget extends a finished one.

    The folder may be a stranger's, so `allow` must list any module or command that it names.
    """
    path, changes = Path(folder).expanduser(), override_texts(overrides)
    return _run(lambda stack: _reopen(stack, path, changes, allow), progress)


def resume_command(folder: Path, config: Config) -> str:
    sources = dict.fromkeys(map(source_of, config.own_code.values()))
    flags = "".join(f" --allow {run_folder.quoted(source)}" for source in sources)
    return f"hearts train --resume {run_folder.quoted(folder)}{flags}"


def follow(rank: int, size: int, store: str) -> None:
    """The life of a process that `workers=N` has started. The leader reports how the run ends."""
    with suppress(TrainingError, Interrupted), join_leader(rank, size, store) as cluster:
        torch.set_num_threads(1)
        _follow(cluster)


def _reopen(
    stack: ExitStack, folder: Path, overrides: Overrides, allow: Collection[str]
) -> tuple[Job, Path]:
    if not (folder / run_folder.CONFIG).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {run_folder.CONFIG}")
    stack.enter_context(run_folder.locked(folder))
    job = resumed_job(folder, overrides, allow)
    folder = folder.absolute() if job.needs.elsewhere() else folder
    stack.enter_context(job.needs.beside_code())
    _rehearse(stack, job)
    job.needs.write(folder)
    if job.config != stored_config(folder / run_folder.CONFIG):
        save_config(job.config, folder / run_folder.CONFIG)
    return job, folder


def _rehearse(stack: ExitStack, job: Job) -> None:
    """Compile, and meet any fault in the user's code, before the clock starts or a file changes."""
    workers = torchrun_workers() or worker_count(job.config)
    require_room(job.config, workers)
    if job.config.own_code or workers > 1:  # Generators and connections serve all threads.
        stack.enter_context(seeded(job.config.seed))
    ProgressMonitor(job).rehearse(job.rehearsed(workers))


def _run(open_run: Opening, progress: bool) -> Path:
    with _borrowing_torch(), explaining_a_full_gpu(), ExitStack() as stack:
        if under_torchrun():
            cluster = stack.enter_context(joined_under_torchrun())
            if not cluster.leads:
                return _follow(cluster)
            job, folder = open_run(stack)
        else:
            job, folder = open_run(stack)
            cluster = stack.enter_context(local_cluster(job.config, follow))
        try:
            _lead(cluster, job, folder, progress)
        except (OSError, TrainingError, Interrupted) as error:
            if isinstance(error, OSError):
                error = TrainingError(f"cannot write to {folder}: {error.strerror or error}")
            error.add_note(
                f"To go on from its last checkpoint: {resume_command(folder, job.config)}"
            )
            raise error from None
    return folder


def _lead(cluster: Cluster, job: Job, folder: Path, progress: bool) -> None:
    cluster.from_leader((job, folder))
    learner = job.learner(cluster)
    cluster.wait_for_all()
    config, hands = job.config, learner.progress.hands
    run_folder.rewind(folder, learner.progress.updates)
    with (
        catching_stops() as stop,
        metrics_log(folder, hands) as log,
        ProgressDisplay(progress) as display,
    ):
        keeper = Bookkeeper(learner, ProgressMonitor(job), folder, log, display)
        if keeper.done() == 1:
            display.say(f"{folder} has spent its budget. To extend it, give a larger one.")
        else:
            workers = f"{cluster.size} worker{'s' * (cluster.size > 1)}"
            start = f", from hand {hands:,}" if hands else ""
            display.say(f"Training {folder} to {config.budget} on {workers}{start}.")
        run_updates(learner, cluster, stop, keeper)


def _follow(cluster: Cluster) -> Path:
    job, folder = cluster.from_leader(None)
    with job.needs.beside_code():
        job.rehearsed(cluster.size, cluster.local_rank)
        learner = job.learner(cluster)
        cluster.wait_for_all()
        with catching_stops() as stop:
            run_updates(learner, cluster, stop)
    return folder


@contextmanager
def _borrowing_torch() -> Iterator[None]:
    """One thread gives the same bytes on every run. The caller gets its settings back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)
