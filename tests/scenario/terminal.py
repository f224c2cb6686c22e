"""A real terminal: one pane of a tmux server of the test's own."""

import os
import shlex
import shutil
import tempfile
import time

from support import HOTASM, need, tool

SETTINGS = """set -g status off
set -g default-terminal xterm-256color
set -g set-clipboard on
set -g escape-time 0
"""
PATIENCE = 60


class Terminal:
    def __init__(self, folder):
        need("tmux")
        self.folder = folder
        self.home = tempfile.mkdtemp()  # a socket's path must be short
        self.is_open = False

    def tmux(self, *arguments):
        return tool("tmux", "-u", "-S", f"{self.home}/socket", "-f", self.folder / "tmux.conf",
                    *arguments, env={**os.environ, "LC_ALL": "C.UTF-8"})

    def start(self, *arguments, env="", size=(80, 24)):
        """Runs hotasm in a shell that then tells its status, and whether the modes are restored."""
        command = shlex.join(map(str, [HOTASM, *arguments]))
        script = (f"trap : INT; before=$(stty -g)\n{env} sh -c 'echo $$ >pid; exec \"$@\"' - "
                  f"{command}\nstatus=$?; [ \"$(stty -g)\" = \"$before\" ] && modes=restored\n"
                  "echo \"ended with $status, modes $modes\"; read -r _\n")
        (self.folder / "script").write_bytes(os.fsencode(script))
        (self.folder / "tmux.conf").write_text(SETTINGS)
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", self.folder,
                  "exec sh script")
        self.is_open = True

    def close(self):
        if self.is_open:
            self.tmux("kill-server")
        shutil.rmtree(self.home)

    @property
    def pid(self):
        return int((self.folder / "pid").read_text())

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def until(self, test, *flags):
        """The screen, once it passes the test and has come to rest."""
        deadline, before = time.monotonic() + PATIENCE, None
        while (screen := self.screen(*flags)) != before or not test(screen):
            assert time.monotonic() < deadline, screen
            before = screen
            time.sleep(0.01)
        return screen

    def shows(self, text, *flags):
        return self.until(lambda screen: text in screen, *flags)

    def lacks(self, text):
        return self.until(lambda screen: text not in screen)

    def press(self, *keys):
        """Each is the name of a key, as tmux has them, or text."""
        self.tmux("send-keys", *keys)

    def click(self, x, y, button=0):
        """A wheel's step, 64 or 65, has no release."""
        for end in "Mm" if button < 64 else "M":
            self.tmux("send-keys", "-l", f"\x1b[<{button};{x + 1};{y + 1}{end}")

    def state(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def clipboard(self):
        return self.tmux("show-buffer")
