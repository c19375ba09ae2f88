"""A bot that goes wrong in the way that its options name. Every misdeed is bounded."""

import json
import os
import signal
import subprocess
import sys
import time


def say(text):
    os.write(1, text.encode() + b"\n")


def leave_children():
    for number in range(10):
        subprocess.Popen(["sleep", "120"], start_new_session=number % 2)


def misbehave(mode, message, reply):
    """Returns if the reply should still be given."""
    if mode == "raise":
        raise ValueError("planted")
    if mode == "exit":
        sys.exit(0)
    if mode == "orphans":
        leave_children()
        os._exit(3)
    if mode == "memory":
        bytearray(1 << 30)
    if mode == "children":
        leave_children()
    elif mode == "twice":
        say(reply)
    elif mode == "slow":
        time.sleep(options["seconds"])
    elif mode == "noise":
        os.write(1, b'\xff\xfe "action" \x1b[2J\n[1]\n{"action"\n' + b"[" * 9000 + b'"action"\n')
    elif mode == "chatty":
        os.write(2, b"chatter\n" * 40_000)
    elif mode == "illegal":
        say(json.dumps({"id": message["id"], "action": "fold"}))
    elif mode == "nested":
        for depth in range(1000, 800, -1):
            say(f'{{"id": {message["id"]}, "action": {"[" * depth}{"]" * depth}}}')
    elif mode == "no-id":
        say(json.dumps({"action": message["legal"][0]}))
    elif mode == "flood":
        for _ in range(100):
            say("flood\n" * 10_000)
    elif mode == "endless":
        for _ in range(100):
            os.write(1, b"x" * 60_000)
    elif mode != "memory":
        if mode == "stubborn":
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if mode in ("close-output", "close-input"):
            os.close(mode == "close-output")
        if mode == "binary":
            os.write(1, b"\xff\xfe\xfd\n")
        if mode == "flood-log":
            for _ in range(2000):
                os.write(2, b"flood\n" * 10_000)
        print("stalling", file=sys.stderr)
        time.sleep(120)


def lines():
    rest = b""
    while data := os.read(0, 1 << 16):
        *whole, rest = (rest + data).split(b"\n")
        if len(whole) > 2:
            print("several requests at once", file=sys.stderr)
        yield from whole


for line in lines():
    message = json.loads(line)
    if message["type"] == "hello":
        options = message["options"]
        time.sleep(options.get("startup", 0))
        say(json.dumps({"type": "ready", "stateless": options.get("stateless", False)}))
    elif message["type"] == "act":
        reply = json.dumps({"id": message["id"], "action": message["legal"][-1]})
        if message["seed"] % options.get("every", 1) == 0:
            misbehave(options["mode"], message, reply)
        say(reply)
