"""A job for the tests of pools. Workers import it by name, which they cannot do with a test module."""

import math
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from duipai.errors import ConfigError
from duipai.i18n import chosen_language
from duipai.model import Limits
from duipai.processes.base import Launch
from duipai.processes.supervise import run_to_end


@contextmanager
def obey(link):
    """Each unit is a function, which is called with the link."""
    link.tell(("entered", os.getpid()))
    try:
        yield lambda unit: unit(link)
    finally:
        link.tell(("left", os.getpid()))


def process_id(_link):
    sum(range(10**6))  # a worker moves only for work of its own
    return os.getpid()


def language(_link):
    return chosen_language()


def echo(value, _link):
    print("a stray print")
    return value


def complain(_link):
    raise ConfigError("what is wrong", "what to do")


def die(_link):
    os._exit(9)


def run_for_ever(mark, link):
    """Run a program that writes its process id to the mark, and then sleeps."""
    script = f"import os, time; open({str(mark)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
    with open(os.devnull, "r+b") as nothing:
        streams = (nothing.fileno(),) * 3
        run_to_end(Launch([sys.executable, "-c", script], Path.cwd(), streams, Limits(math.inf)), link.stop)


def in_a_process(pool):
    """Keep one worker busy until it has moved, and return its process id. Single units then go to it."""
    deadline = time.monotonic() + 60
    while (pid := pool.submit(process_id).result()) == os.getpid():
        assert time.monotonic() < deadline
    return pid
