"""The command, run in a pseudo-terminal as a person would run it."""

import fcntl
import os
import pty
import select
import subprocess
import sys
import termios
from contextlib import suppress

PATIENCE_S = 60


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, *arguments):
        self.keyboard, other_end = pty.openpty()
        self.screen, self.position = "", 0
        self.process = subprocess.Popen(
            [sys.executable, "-m", "openclaw_tools.cli", *arguments],
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
            env={**os.environ, "PATH": ""},  # whether Codex is installed changes the questions
            start_new_session=True,
            preexec_fn=take_terminal,
        )
        os.close(other_end)

    def expect(self, prompt):
        while (start := self.screen.find(prompt, self.position)) < 0 or not self.screen.endswith(": "):
            assert self.read(), f"{prompt!r} was not asked:\n{self.screen}"
        self.position = start + len(prompt)

    def answer(self, dialogue):
        for prompt, reply in dialogue:
            self.expect(prompt)
            os.write(self.keyboard, f"{reply}\r".encode())

    def interrupt(self):
        # Python misses a signal that lands just before it starts to read, so press again as a person would.
        for _ in range(PATIENCE_S):
            os.write(self.keyboard, b"\x03")
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
                break

    def finish(self):
        while self.read():
            pass
        return self.process.wait(PATIENCE_S)

    def read(self):
        assert select.select([self.keyboard], [], [], PATIENCE_S)[0], f"It waits at:\n{self.screen}"
        with suppress(OSError):  # how Linux reports that the other end is closed
            text = os.read(self.keyboard, 65536).decode(errors="replace")
            self.screen += text
            return text
        return ""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
