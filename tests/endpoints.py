"""An OpenAI-compatible endpoint on loopback that misbehaves on request."""

import contextlib
import json
import random
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.making import prose

AT_ONCE = {"Retry-After-Ms": "10"}


def completion(text, finish="stop", **message):
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "mock-2027",
        "choices": [
            {
                "index": 0,
                "finish_reason": finish,
                "message": {"role": "assistant", "content": text, **message},
            }
        ],
        "usage": {"prompt_tokens": 40, "completion_tokens": 160, "total_tokens": 200},
    }


def failure(status, code=None, message="No."):
    return status, {"error": {"message": message, "type": code, "code": code}}


def article(request):
    drawn_by = [request.get("seed", request["messages"]), request["model"], request.get("temperature")]
    return completion(prose(random.Random(" ".join(map(str, drawn_by))), 200, True))


class MockEndpoint:
    """`answer` takes a request's body and gives the status, the reply, and perhaps headers.

    A reply is JSON, or an iterator of the bytes to send. `listing` gives the same for the list of models.
    """

    def __init__(self):
        self.answer, self.requests, self.keys = article, [], []
        self.listing, self.listing_keys = lambda: failure(404), []
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                mock.requests.append(request)
                mock.keys.append(self.headers["Authorization"])
                self.reply(*mock.answer(request))

            def do_GET(self):
                mock.listing_keys.append(self.headers["Authorization"])
                self.reply(*mock.listing())

            def reply(self, status, body, headers=AT_ONCE):
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    for chunk in body if isinstance(body, Iterator) else [json.dumps(body).encode()]:
                        self.wfile.write(chunk)

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server.request_queue_size = 64
        self.server.server_bind()
        self.server.server_activate()
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()
