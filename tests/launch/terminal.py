"""Commands that touch the terminal or are stopped, under a small shell on a pty of its own."""

import json
import os
import pty
import re
import select
import signal
import sys
import termios
import time
from collections.abc import Callable
from pathlib import Path


def be_shell(argv: list[str]) -> None:
    """Runs a foreground job, and after Ctrl-Z does what `fg` does."""
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    modes = termios.tcgetattr(0)
    modes[3] |= termios.TOSTOP
    termios.tcsetattr(0, termios.TCSANOW, modes)
    job = os.fork()
    if not job:
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        for number in signal.SIGTTOU, signal.SIGTTIN, signal.SIGTSTP, signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)
        os.execvp(argv[0], argv)
    while os.WIFSTOPPED(status := os.waitpid(job, os.WUNTRACED)[1]):
        os.tcsetpgrp(0, os.getpid())
        print("suspended", flush=True)
        input()
        os.tcsetpgrp(0, job)
        os.killpg(job, signal.SIGCONT)
    os.tcsetpgrp(0, os.getpid())
    print(f"job gave {os.waitstatus_to_exitcode(status)}.", flush=True)
    input()
    os._exit(0)


class Session:
    def __init__(self, *argv: str) -> None:
        Path("pid").unlink(missing_ok=True)
        self.argv, self.screen = argv, ""
        self.shell, self.master = pty.fork()
        if not self.shell:
            be_shell(["tare", *argv])

    def wait(self, what: str, happened: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 20
        while not happened():
            if time.monotonic() > deadline or re.search(r"job gave \S+\.", self.screen):
                os.close(self.master)  # the hangup ends the job
                sys.exit(f"FAIL: {self.argv}: never {what}:\n{self.screen}")
            if select.select([self.master], [], [], 0.02)[0]:
                self.screen += os.read(self.master, 65536).decode(errors="replace")

    def expect(self, text: str) -> None:
        self.wait(text, lambda: text in self.screen)

    def type(self, keys: str) -> None:
        os.write(self.master, keys.encode())

    def end(self, status: int) -> None:
        self.expect(f"job gave {status}.")
        self.type("\n")
        os.waitpid(self.shell, 0)
        os.close(self.master)


def is_stopped() -> bool:
    return ") T " in Path(f"/proc/{int(Path('pid').read_text())}/stat").read_text()


def warned_of_a_stop() -> bool:
    findings = json.loads(Path("run.json").read_text())["findings"]
    return any(f["id"] == "interrupted" and f["severity"] == "warning" for f in findings)


for tare in ["stat", "-o", "run.json", "sh", "-c"], ["compare", "-r2", "-w0", "-orun.json", "true"]:
    shell = "sh -c '{}'" if tare[0] == "compare" else "{}"
    for script in "stty tostop </dev/tty", "echo hello >/dev/tty":
        Session(*tare, shell.format(script)).end(0)
        assert not warned_of_a_stop()

    session = Session(*tare, shell.format("echo ready >/dev/tty; read x </dev/tty; [ $x = a ]"))
    session.expect("ready")
    session.type("a\n" * (2 if tare[0] == "compare" else 1))
    session.end(0)

    Path("go").unlink(missing_ok=True)
    waits = "echo $$ >pid; echo ready >/dev/tty; [ -e go ] || read x </dev/tty"
    session = Session(*tare, shell.format(waits))
    session.expect("ready")
    session.type("\x1a")
    session.expect("suspended")
    session.wait("stopped", is_stopped)
    Path("go").touch()
    session.type("\n\n")
    session.end(0)
    assert warned_of_a_stop(), tare

session = Session("compare", "true", "sh -c 'kill -STOP $$'")
session.expect("was stopped by signal")
session.end(2)

session = Session("stat", "-o", "run.json", "sh", "-c", "echo $$ >pid; kill -STOP $$")
session.expect("lets it go on")
os.kill(int(Path("pid").read_text()), signal.SIGCONT)
session.end(0)
assert warned_of_a_stop()

session = Session("stat", "sh", "-c", "kill -STOP $$")
session.expect("lets it go on")
session.type("\x03")
session.end(130)
