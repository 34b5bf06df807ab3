"""Pairs with Gangway, looks around the workspace and reports to the owner.

    python3 examples/python-agent.py ws://127.0.0.1:7777 123456

Needs websocket-client (on Debian, python3-websocket).
"""

import itertools
import json
import sys

import websocket


class Gangway:
    """Makes one call at a time, so the next message is always its reply."""

    def __init__(self, url):
        self.socket = websocket.create_connection(url)
        self.ids = itertools.count(1)

    def call(self, method, **params):
        self.socket.send(json.dumps({"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        if "error" in reply:
            sys.exit(reply["error"]["message"])
        return reply["result"]


def main(url, code):
    gangway = Gangway(url)
    # The result has a "token". Keep it, and send token=... next time in place of the code.
    gangway.call("auth", code=code, agentId="python-example")
    entries = gangway.call("fs.list", path=".")["entries"]
    folder = gangway.call("shell.exec", command="pwd")["stdout"].strip()
    report = f"I am in {folder}, which holds {len(entries)} entries."
    gangway.call("agent.message", text=report, level="success")
    print(report)
    gangway.socket.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Usage: python3 python-agent.py URL CODE")
    main(*sys.argv[1:])
