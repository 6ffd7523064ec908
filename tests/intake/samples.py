"""A made-up course, and ways to build downloads for it."""

import io
import zipfile

from hypothesis import settings

from grader.intake import Wanted, read_download, read_one_student

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)

STUB = b"def fetch_all(urls):\n    raise NotImplementedError\n"
OTHER_STUB = b"async def serve(jobs):\n    raise NotImplementedError\n"
WANTED = [Wanted("ex1", "fetcher.py", "fetch_all", STUB), Wanted("ex2", "server.py", "serve", OTHER_STUB)]
OTHER = b"async def serve(jobs):\n    return jobs\n"


def work(mark=1):
    return f"def fetch_all(urls):\n    return {mark!r}\n".encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, content)
    return buffer.getvalue()


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def as_zip(folder, files):
    path = folder / "download.zip"
    path.write_bytes(zipped(files))
    return path


def as_folder(folder, files):
    root = folder / "download"
    root.mkdir()
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def read_all(source):
    with read_download(source, WANTED) as download:
        return download, {hand_in.student_id: hand_in for hand_in in download}


def read_one(folder, files, wanted=WANTED):
    return read_one_student(as_zip(folder, files), "alpha", wanted)


def source_of(hand_in, exercise="ex1"):
    return hand_in.answers[exercise].submission.source
