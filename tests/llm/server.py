"""A chat endpoint on the loopback address, which answers as a test tells it to."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def sensible(request):
    """A legal answer, from the words of the last message alone."""
    asked = request["messages"][-1]["content"]
    if shown := re.search(r"You may show: (\d+)", asked):
        return f"Answer: show {shown[1]}"
    if "or pass" in asked:
        return "Answer: pass"
    if "\n- liar" in asked:
        return "I doubt it.\nAnswer: liar"
    bid = re.search(r"\n- (bid \d+ x \d+)", asked)
    return f"Start low.\nAnswer: {bid[1]}" if bid else "ready"


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 7}
    return {"choices": [choice | {"finish_reason": finish_reason}], "usage": usage}


class ChatServer(ThreadingHTTPServer):
    """`reply(request)` gives a text, a whole completion, or a status and a body.

    `requests` has all that arrived, and `answered` counts the completions among the responses.
    `heads` has each request's path and headers.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = sensible
        self.requests = []
        self.heads = []
        self.headers = {"Retry-After-Ms": "1"}
        self.answered = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def entrant(self, name="llm", **options):
        options = {"model": "tiny", "base_url": self.url, "retries": 0} | options
        return {"name": name, "bot": "llm", "options": options}

    def after_start_up(self, reply):
        """Pass the start-up call, and give the rest to `reply`."""
        self.reply = lambda r: reply(r) if "Answer:" in r["messages"][0]["content"] else "ready"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # keeps connections open, as real endpoints do
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        self.server.heads.append((self.path, str(self.headers)))
        reply = self.server.reply(request)
        reply = completion(reply) if isinstance(reply, str) else reply
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        with self.server.lock:
            self.server.answered += isinstance(reply, dict)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(OSError):  # the client has given up
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            for name, value in self.server.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
