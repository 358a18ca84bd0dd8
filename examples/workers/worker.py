"""A pull worker with no dependency. Set SLUICE_URL, SLUICE_ACTION and SLUICE_WORKER_KEY. SIGTERM lets its job finish."""
import json
import os
import signal
import socket
import sys
import threading
import urllib.error
import urllib.parse
import urllib.request

ADDRESS = f"{os.environ['SLUICE_URL']}/api/v1/actions/{urllib.parse.quote(os.environ['SLUICE_ACTION'])}"
HEADERS = {"Authorization": f"Bearer {os.environ['SLUICE_WORKER_KEY']}", "Content-Type": "application/json"}
stopping = threading.Event()


def handle(item_id: str, item: dict) -> None:
    """Your work. An item can come twice, so use its id to recognise a repeat."""
    if "to" not in item:
        raise ValueError("nobody to send to")
    print(f"{item_id}: hello, {item['to']}", flush=True)


def call(route: str, body: dict) -> dict:
    """Tries again while Sluice is away or busy."""
    while True:
        try:
            with urllib.request.urlopen(urllib.request.Request(f"{ADDRESS}/{route}", json.dumps(body).encode(), HEADERS), timeout=30) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as refusal:
            if refusal.code < 500 and refusal.code != 429:
                sys.exit(refusal.read().decode())
        except OSError:
            pass
        if stopping.wait(1):
            return {"jobs": [], "refused": []}


def run(job: dict) -> None:
    failures = []
    for one in job["items"]:
        try:
            handle(one["id"], one["item"])
        except Exception as error:
            failures.append({"id": one["id"], "error": str(error)})
    if call("results", {"results": [{"token": job["token"], "status": "succeeded", "failures": failures}]})["refused"]:
        print("A job took longer than its timeout, and will run again.", file=sys.stderr)


for stop in (signal.SIGTERM, signal.SIGINT):
    signal.signal(stop, lambda *_: stopping.set())

# A pull is never cut short, since its job would then wait for its timeout.
while not stopping.is_set():
    for pulled in call("pull", {"worker": f"{socket.gethostname()}-{os.getpid()}", "max": 1, "wait": "2s"})["jobs"]:
        run(pulled)
