"""Rollin: write a dice experiment once, then roll it, simulate it or get its exact odds."""

from importlib import import_module
from typing import TYPE_CHECKING

from rollin.errors import InputError, LimitError, RollinError, RunError, SlowWarning, SourceError
from rollin.limits import Limits

if TYPE_CHECKING:
    from rollin.api.experiment import Experiment
    from rollin.api.fitting import Fitted, fit
    from rollin.api.optimizing import Best, best
    from rollin.api.outputs import Outputs
    from rollin.api.parsing import parse
    from rollin.api.rolling import Roll, roll
    from rollin.api.simulating import Interrupted, Simulation, simulate
    from rollin.api.solving import Odds, odds
    from rollin.api.sweeping import Swept
    from rollin.generators import Generator, generator
    from rollin.results.bounds import Bounds

__version__ = "0.5.0"
__all__ = [
    "Best",
    "Bounds",
    "Experiment",
    "Fitted",
    "Generator",
    "InputError",
    "Interrupted",
    "LimitError",
    "Limits",
    "Odds",
    "Outputs",
    "Roll",
    "RollinError",
    "RunError",
    "Simulation",
    "SlowWarning",
    "SourceError",
    "Swept",
    "best",
    "fit",
    "generator",
    "odds",
    "parse",
    "roll",
    "simulate",
]

# Each part loads on first use, so that a program pays only for the engines that it runs.
_HOMES = {
    "api.parsing": ("parse", "Experiment"),
    "api.optimizing": ("best", "Best"),
    "api.fitting": ("fit", "Fitted"),
    "api.outputs": ("Outputs",),
    "api.rolling": ("roll", "Roll"),
    "api.simulating": ("simulate", "Simulation", "Interrupted"),
    "api.solving": ("odds", "Odds"),
    "api.sweeping": ("Swept",),
    "results.bounds": ("Bounds",),
    "generators": ("generator", "Generator"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"rollin.{home}"), name))
        raise AttributeError(f"module 'rollin' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
