"""A Dask scheduler and workers as separate processes, on the loopback interface."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

from devtools.polling import wait_until

_LOOPBACK_OPTIONS = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class DaskCluster(ExitStack):
    """A context manager that starts Dask processes, and kills them on exit.

    Changes to ``environment`` and ``protocol`` apply to the processes that start afterwards.
    """

    def __init__(self, directory):
        super().__init__()
        self.directory = directory
        self.environment = dict(os.environ)
        self.protocol = "tcp"
        self.address = None

    def start_scheduler(self):
        """Return the scheduler's process, once it listens at ``address``."""
        info_path = self.directory / "scheduler.json"
        process = self._start_process(["scheduler", "--port", "0", "--scheduler-file", info_path])
        info_text = wait_until(lambda: info_path.exists() and info_path.read_text())
        self.address = json.loads(info_text)["address"]
        return process

    def start_worker(self, setup_code="pass", command_prefix=()):
        """Return the process of a single-threaded worker, which runs ``setup_code`` first."""
        arguments = ["worker", self.address, "--nthreads", "1", "--no-nanny"]
        return self._start_process(arguments, setup_code, command_prefix)

    def _start_process(self, arguments, setup_code="pass", command_prefix=()):
        code = f"{setup_code}; from dask.__main__ import main; main()"
        options = [*_LOOPBACK_OPTIONS, "--protocol", self.protocol]
        process = subprocess.Popen(
            [*command_prefix, sys.executable, "-c", code, *arguments, *options],
            env=self.environment,
            stderr=subprocess.DEVNULL,
        )
        self.callback(process.wait)
        self.callback(process.kill)  # callbacks run in reverse order
        return process
