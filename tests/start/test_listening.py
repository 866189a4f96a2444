import json
import subprocess
from concurrent.futures import Future
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DUIPAI, write

import duipai
from duipai.start.companion import parse_posted
from duipai.start.mailbox import MOST_BYTES, open_mailbox
from duipai.workspace.settings import load_settings

pytestmark = pytest.mark.usefixtures("folder")
HEADERS = {"Content-Type": "application/json", "Origin": "chrome-extension://abcdef"}


def problem(**changes):
    fields = {"name": "A. 求和 Sum", "url": "https://judge.example/1", "timeLimit": 1500, "memoryLimit": 256}
    fields |= {"tests": [{"input": "1 2\n", "output": "3\n"}], "input": {"type": "stdin"}}
    return json.dumps(fields | changes).encode()


def post(port, body, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("POST", "/", body, HEADERS | headers)
        return connection.getresponse().status


def listen_to(*bodies, **options):
    events, result = SimpleQueue(), Future()
    Thread(
        target=lambda: result.set_result(duipai.listen(port=0, on_event=events.put, **options)), daemon=True
    ).start()
    port = events.get(timeout=30).port
    for body in bodies:
        assert post(port, body) == 200
    return result.result(30), [events.get() for _event in range(events.qsize())]


def test_a_problem_becomes_a_folder_whose_samples_can_be_judged():
    command = [*DUIPAI, "init", "--listen", "--port", "0", "--template", "python", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as listener:
        try:
            post(int(listener.stderr.readline().split()[3].rstrip(b".")), problem())
            [told] = json.loads(listener.communicate(timeout=60)[0])["problems"]
        finally:
            listener.kill()
    home = Path(told["folder"])
    assert home == Path("a-求和-sum").absolute()
    assert (load_settings(home).time_limit, load_settings(home).memory_limit) == (1.5, 256 << 20)
    assert duipai.judge(home / "sol.py", home).verdict == "WA"
    write({home / "sol.py": "print(sum(map(int, input().split())))"})
    assert duipai.judge(home / "sol.py", home).verdict == "AC"


def test_a_contest_is_awaited_whole_and_nonsense_does_not_end_the_wait():
    batch = {"id": "x", "size": 2}
    bodies = problem(batch=batch), b"[" * 100_000, b'{"name": 1}', problem(batch=batch, url="other")
    received, events = listen_to(*bodies)
    assert [each.started.folder.name for each in received] == ["a-求和-sum", "a-求和-sum-2"]
    assert sum(isinstance(event, duipai.DuipaiError) for event in events) == 2


def test_sending_a_problem_again_keeps_the_work_on_it():
    listen_to(problem())
    write({"a-求和-sum/sol.cpp": "mine"})
    [again], _events = listen_to(problem())
    assert (again.started.written, Path("a-求和-sum/sol.cpp").read_text()) == ((), "mine")


def test_names_stay_text():
    name, files = (
        '../../x"\ngen = "evil"\n\ud800',
        {"input": {"fileName": "../a"}, "output": {"fileName": "a.out"}},
    )
    [received], _events = listen_to(problem(name=name, timeLimit=None, **files))
    settings = load_settings(received.started.folder)
    assert settings.folder == Path("x-gen-evil").absolute()
    assert (settings.gen, settings.input_file, settings.output_file) == (None, None, "a.out")


@given(st.text() | st.sampled_from(["", "..", "CON", "nul", "C:\\x", "字" * 300]))
def test_any_name_makes_one_plain_folder_name(name):
    made = parse_posted(problem(name=name)).folder_name
    assert made.replace("-", "").isalnum()
    assert made not in ("con", "nul") and len(made.encode()) < 250


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "null"},
        {"Host": "site.example"},
        {"Content-Type": "text/plain"},
    ],
    ids=str,
)
def test_what_a_page_could_send_is_refused(headers):
    with open_mailbox([0]) as mailbox:
        assert mailbox.server_address[0] == "127.0.0.1"
        assert post(mailbox.port, b"", **headers) == 403
        assert mailbox.arrivals.empty()


def test_too_much_is_refused_unread():
    with open_mailbox([0]) as mailbox:
        assert post(mailbox.port, b"", **{"Content-Length": str(MOST_BYTES + 1)}) == 413
        with pytest.raises(duipai.DuipaiError, match="larger than 32 MiB"):
            mailbox.take()


def test_a_port_in_use_is_passed_over():
    with open_mailbox([0]) as first, open_mailbox([first.port, 0]) as second:
        assert second.port != first.port
        with pytest.raises(duipai.DuipaiError, match="--port"):
            duipai.listen(port=first.port)


class EmptyPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_real_page_cannot_post_a_problem(browser):
    script = """([address, body]) => Promise.allSettled(["cors", "no-cors"].map(mode =>
        fetch(address, {method: "POST", mode, body, headers: {"Content-Type": "application/json"}})
    )).then(all => all.map(each => each.status))"""
    with open_mailbox([0]) as mailbox, HTTPServer(("127.0.0.1", 0), EmptyPage) as site:
        Thread(target=site.handle_request, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        endings = page.evaluate(script, [f"http://127.0.0.1:{mailbox.port}/", problem().decode()])
        assert endings == ["rejected", "fulfilled"]  # the second did arrive
        assert mailbox.arrivals.empty()
