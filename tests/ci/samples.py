"""Answers, and a real repository to commit them to."""

import os
import subprocess

from grader.course.course import Course

STUBS = {exercise.id: exercise.stub.decode() for exercise in Course().exercises()}

FETCHER = """\
from concurrent.futures import ThreadPoolExecutor

import requests


def fetch(url):
    response = requests.get(url)
    response.raise_for_status()
    return response.text


def fetch_all(urls):
    with ThreadPoolExecutor(64) as pool:
        return list(pool.map(fetch, urls))
"""
INDEXER = """\
import asyncio

from workload import crunch


async def index_all(docs):
    entries = []
    for doc in docs:
        if entries:
            await asyncio.sleep(0.2)
        entries.append(await asyncio.to_thread(crunch, doc))
    return entries
"""
CRUNCHER = """\
from concurrent.futures import ProcessPoolExecutor

from workload import crunch


def crunch_all(jobs):
    with ProcessPoolExecutor() as pool:
        return list(pool.map(crunch, jobs))
"""
BROKEN = "def crunch_all(jobs):\n    raise ValueError('no')\n"


def write_files(folder, files):
    """None removes a file."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink()
        else:
            path.write_text(text, encoding="utf-8")


class Repository:
    def __init__(self, folder):
        self.folder = folder

    def git(self, *arguments):
        identity = ["-c", "user.name=student", "-c", "user.email=student@example.org"]
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, env=env, check=True, capture_output=True, text=True).stdout

    def commit(self, files):
        write_files(self.folder, files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Work")
        return self.git("rev-parse", "HEAD").strip()

    def pull_request(self, base, change):
        """Returns the commit of main that the branch starts from."""
        start = self.commit(base)
        self.git("switch", "--create", "answer")
        self.commit(change)
        return start


def obeyed_commands(log):
    """The lines that a GitHub runner would act on."""
    obeyed, resume = [], None
    for line in log.splitlines():
        if resume:
            resume = None if line == resume else resume
        elif line.startswith("::stop-commands::"):
            resume = f"::{line.removeprefix('::stop-commands::')}::"
        elif line.lstrip().startswith("::") or "##[" in line:
            obeyed.append(line)
    assert resume is None
    return obeyed
