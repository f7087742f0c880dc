"""Performance counters that say what they cover and what they cost.

    with tare.region("parse"):      # a table appears on stderr at exit
        parse(message)

    @tare.region("reply")
    def reply(message): ...

A profile is plain data: the dicts and lists of tare's JSON.
"""
import functools
import inspect
import json
from collections.abc import Callable
from os import PathLike
from typing import Any, ParamSpec, TypeVar

from . import _native
from ._native import Region, items, region, reset, save, tag

__all__ = ["Profile", "Region", "items", "load", "measure", "profile", "region", "reset", "save",
           "tag"]

Profile = dict[str, Any]
_P = ParamSpec("_P")
_R = TypeVar("_R")


def _parsed(text: str) -> Profile:
    data: Profile = json.loads(text)
    return data


def profile() -> Profile:
    """This process's regions so far, with metrics and findings."""
    return _parsed(_native.fetch())


def load(path: str | PathLike[str]) -> Profile:
    """A profile that tare wrote as JSON."""
    return _parsed(_native.load(path))


def measure(function: Callable[[], object], events: str | None = None, *,
            all_threads: bool = False) -> Profile:
    """Counts a call of `function`, with `events` as `tare stat -e` takes them.

    If they do not fit the hardware at once, it is called once for each group that does.
    """
    name = getattr(function, "__qualname__", type(function).__name__)
    return _parsed(_native.measure(function, name, events, all_threads))


def _decorate(around: Region, function: Callable[_P, _R]) -> Callable[_P, _R]:
    if not callable(function):
        raise TypeError("a region decorates a function")
    if (inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function)
            or inspect.isasyncgenfunction(function)):
        raise TypeError(f"calling {function.__name__} does not run its body: "
                        "put regions inside it, between its yields or awaits")

    @functools.wraps(function)
    def counted(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
        with around:
            return function(*arguments, **keywords)
    return counted


def _rehearse(empty: Region, calls: int) -> None:
    """Empty regions as users write them, from which libtare takes the interpreter's cost."""
    for _ in range(calls // 4):
        with empty:
            pass
        with empty:
            pass
        with empty:
            pass
        with empty:
            pass
