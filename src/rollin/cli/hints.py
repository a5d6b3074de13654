"""The commands that a refusal suggests."""

import os
import shlex
import subprocess
from collections.abc import Iterable

from rollin.api.experiment import Experiment
from rollin.api.refusals import UnsolvedGameError
from rollin.errors import LimitError
from rollin.limits import DEFAULT_LIMITS
from rollin.values import List, show


def in_commands(error: LimitError) -> LimitError:
    """The error, with a command in its hint if a simulation is the way round it."""
    if isinstance(error, UnsolvedGameError):
        return error.simulated_by(sim_command(error.experiment, error.missing.items()))
    return error


def sim_command(experiment: Experiment, more_rules: Iterable[tuple[str, str]] = ()) -> str:
    """The command that simulates the experiment, with its params, rules and raised limits."""
    source = experiment.name or experiment.source.strip()
    words = ["rollin", "sim", "EXPERIMENT" if "\n" in source or len(source) > 200 else source]
    for name, value in experiment.params.items():
        typed = List(value) if type(value) is tuple else value  # Only [a, b] may hold words.
        words += ["--set", f"{name}={show(typed)}"]
    for name, rule in (*experiment.rules.items(), *more_rules):
        words += ["--rule", f"{name}={rule}"]
    if experiment.dialect != "default":
        words += ["--dialect", experiment.dialect]
    for name, limit in experiment.limits._asdict().items():
        if limit > getattr(DEFAULT_LIMITS, name):
            words += ["--limit", f"{name}={limit}"]
    return f"`{subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)}`"
