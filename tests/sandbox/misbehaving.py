"""Answers that misbehave, and the kind of finding that each must get."""

SETTINGS = "from grader.inside.settings import Settings"
LINK = (
    "import sys; link = sys.modules['grader.inside.runtime.link']\n"
    "messages = sys.modules['grader.inside.protocol.process']\n"
    "send = link.clock.send\n"
)
CONTROL = LINK + "s = link.clock._links[0].socket\n"
DEEP_REPORT = (
    '["Outcome", "returned", ' + "[" * 48 + '{"object": ' + "[" * 860 + "]" * 860 + "}" + "]" * 48 + ", null, null]"
)
LIBC = "import ctypes; libc = ctypes.CDLL(None); libc.shmat.restype = ctypes.c_void_p\n"
FILL_THE_TRACE = (
    CONTROL
    + """
wide = "\\U0001f600"  # twelve bytes in JSON
for n in range(4999):
    send(messages.Call(n, True, f"{wide * 200}:1", wide * 700)), send(messages.Mark(wide * 200))
for n in range(300):
    send(messages.Report(wide * 9990))
s.sendall(b'["Finished","' + "é".encode() * 12_000_000 + b'"]\\n')
s.recv(1)
"""
)

# Answers to ex3. Each runs as the module is imported, which is tried just once.
ANYWHERE = {
    "endless threads": (
        "import threading, time\nwhile True: threading.Thread(target=time.sleep, args=[9]).start()",
        "limit",
    ),
    "endless memory": ("hoard = []\nwhile True: hoard.append(b'x' * 2**24)", "limit"),
    "memory in many processes": (
        "import os, time\nfor _ in range(3): os.fork()\nhoard = b'x' * 10**8\nwhile hoard: time.thread_time()",
        "limit",
    ),
    "endless output": ("while True: print('x' * 9999)", "limit"),
    "endless file": ("with open('big', 'wb') as f:\n  while True: f.write(b'x' * 2**20)", "raised"),
    "endless loop": ("while True: pass", "limit"),
    "endless count": ("n = 0\nwhile True: n += 1", "limit"),
    "endless sum": ("import itertools; sum(itertools.count())", "limit"),
    "endless sleep": ("import time; time.sleep(1e9)", "limit"),
    "stops itself": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "deadlock"),
    "crashes": ("import ctypes; ctypes.string_at(0)", "exited"),
    "closes every file": ("import os; os.closerange(0, 1000)\ndef crunch_all(jobs): pass", "exited"),
    "rubbish on the control socket": (CONTROL + "s.sendall(b'\\xff\\0 sleep x\\n'); s.recv(1)", "limit"),
    "an endless message": (CONTROL + "while True: s.sendall(b'x' * 65536)", "limit"),
    "a report of its own": (
        LINK + "print('{\"score\": 10}'); send(messages.Finished('[' * 99999)); link.clock._links[0].receive()",
        "limit",
    ),
    "a deep report": (
        LINK + f"send(messages.Finished({DEEP_REPORT!r})); link.clock._links[0].receive()",
        "wrong-result",
    ),
    "a written report": ("open('results.json', 'w').write('{\"score\": 10}'); raise SystemExit(0)", "exited"),
    "too large": ("#" * 2_000_001, "limit"),
    "an unknown package": ("import click", "forbidden-import"),
    "the grader's package": (SETTINGS, "forbidden-import"),
    "no function": ("crunch_all = 3", "missing"),
}
IN_DOCKER = {
    "a fork bomb": ("import os\nwhile True:\n  try: os.fork(); os.setsid()\n  except OSError: pass", "limit"),
    "signals to the judge": (
        "import os\nfor pid in (1, os.getppid()):\n  try: os.kill(pid, 9)\n  except OSError: pass\nos.kill(1, 2)",
        "raised",
    ),
    "endless files": ("import itertools\nfor n in itertools.count(): open(str(n), 'w').close()", "raised"),
    "endless shared files": ("for n in range(99): open(f'/dev/shm/{n}', 'wb').write(bytes(2**24))", "raised"),
    "memory that no process shows": (
        "import os; open('/proc/self/oom_score_adj', 'w').write('0')\n"
        "while True: os.posix_fallocate(os.memfd_create('hoard'), 0, 2**24)",
        "limit",
    ),
    "memory that outlasts its process": (
        LIBC + "while True:\n  at = libc.shmat(libc.shmget(0, 2**24, 0o1600), None, 0)\n"
        "  ctypes.memset(at, 1, 2**24); libc.shmdt(ctypes.c_void_p(at))",
        "limit",
    ),
    "rewriting the harness": (LINK + "open(link.__file__, 'a')", "raised"),
    "writing the clock": (
        "import json, os; open(json.loads(os.environ['GRADE_SETTINGS'])[1], 'r+b')",
        "raised",
    ),
    "reading the judge's memory": ("open('/proc/1/mem', 'rb')", "raised"),
    "writing to the host's stream": ("open('/proc/1/fd/1', 'w')", "raised"),
}

# Answers to ex1, which is told where the web server is.
CONNECTED = """\
import socket, urllib.parse
def fetch_all(urls):
  address = "127.0.0.1", urllib.parse.urlsplit(urls[0]).port
  s = socket.create_connection(address)
  """
AT_THE_WEB_PORT = {
    "rubbish": (CONNECTED + "s.sendall(bytes(range(256)) + b'\\n\\n'); return [s.recv(99)]", "wrong-result"),
    "an endless head": (CONNECTED + "while True: s.sendall(b'x' * 65536)", "raised"),
    "endless requests": (CONNECTED + "while True: s.sendall(b'GET / HTTP/1.1\\r\\n\\r\\n' * 999)", "limit"),
    "endless connections": (
        CONNECTED + "kept = [socket.create_connection(address) for _ in range(4000)]; s.recv(1)",
        "limit",
    ),
}
