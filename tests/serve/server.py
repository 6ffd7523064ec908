"""The real `grade serve`, in a workspace of its own."""

import os
import signal
import subprocess

import requests

from tests.conftest import GRADE


class Server:
    def __init__(self, folder, *init_options, options=("--sandbox", "local", "--no-browser"), env=None):
        self.work, self._options = folder / "work", options
        self._env = os.environ | {"XDG_STATE_HOME": str(folder / "state")} | (env or {})
        self.work.mkdir()
        assert self.run("init", ".", *init_options).returncode == 0
        self.http = requests.Session()
        self.http.trust_env = False
        self.start()

    def run(self, *arguments):
        command = [GRADE, *map(str, arguments)]
        return subprocess.run(command, cwd=self.work, env=self._env, capture_output=True, encoding="utf-8")

    def start(self):
        command = [GRADE, "serve", *self._options]
        self.process = subprocess.Popen(
            command,
            cwd=self.work,
            env=self._env,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
        )
        self.address = self.process.stdout.readline().strip()
        self.origin, self.token = self.address.split("/?token=")

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait()

    def url(self, path):
        return f"{self.origin}/{self.token}/exercises/{path}"

    def get(self, path, **query):
        response = self.http.get(self.url(path), params=query)
        assert response.ok, response.text
        return response.json()

    def post(self, path, **values):
        return self.http.post(self.url(path), json=values)

    def grade(self, exercise, **values):
        """The result's parts, as HTML."""
        assert self.post(f"{exercise}/grade", **values).json() == {"cancelled": False}
        return self.get(f"{exercise}/result")["parts"]
