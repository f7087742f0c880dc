"""Usage: like_perf.py EVENT TOLERANCE PERF_FILE...

Reads each NAME.perf and NAME.tare with one parser. Both must have the same rows in the same order,
with fields of the same form. Counts of EVENT must agree too, unless they cover whole CPUs, or a
thread, whose later threads only perf follows."""

import json
import re
import sys
from pathlib import Path

Row = list[tuple[str, object]]
SAME = {"cpu", "core", "socket", "thread", "aggregate-number", "unit", "event", "cgroup"}


def read(path: Path) -> list[Row]:
    lines = [line for line in path.read_text().splitlines() if line and line[0] != "#"]
    if "-j" in path.name:
        return [list(json.loads(line).items()) for line in lines]
    keys = ["interval"] * ("-I" in path.name)
    for option, more in {
        "-A": ["cpu"],
        "--per-thread": ["thread"],
        "--per-core": ["core", "aggregate-number"],
        "--per-socket": ["socket", "aggregate-number"],
    }.items():
        keys += more * (option in path.name)
    keys += ["counter-value", "unit", "event"] + ["cgroup"] * ("-G" in path.name)
    keys += ["variance"] * bool(re.search(r"-r\d", path.name))
    keys += ["event-runtime", "pcnt-running", "metric-value", "metric-unit"]
    return [list(zip(keys, line.split(","), strict=True)) for line in lines]


def form(key: str, value: object) -> object:
    if key in SAME:
        return value
    if key.startswith("metric-") or not isinstance(value, str):
        return type(value)
    return re.sub(r"\d", "0", re.sub(r"^ *\d+", "0", value))


def first_interval(rows: list[Row]) -> list[Row]:
    return [row for row in rows if dict(row).get("interval") == dict(rows[0]).get("interval")]


def total(rows: list[Row]) -> float:
    values = [str(dict(row)["counter-value"]) for row in rows if ("event", sys.argv[1]) in row]
    return sum(float(value) for value in values if value != "<not counted>")


for name in sys.argv[3:]:
    theirs, ours = read(Path(name)), read(Path(name).with_suffix(".tare"))
    forms = [
        [[(key, form(key, value)) for key, value in row] for row in first_interval(rows)]
        for rows in (theirs, ours)
    ]
    assert forms[0] and forms[0] == forms[1], f"{name}:\n{forms[0]}\n{forms[1]}"
    if "-G" in name or not ("-a" in name or "--per-thread" in name):
        assert abs(total(ours) / total(theirs) - 1) <= float(sys.argv[2]), (name, theirs, ours)
