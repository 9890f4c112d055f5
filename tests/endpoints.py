"""An OpenAI-compatible endpoint on loopback that misbehaves on request."""

import contextlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.making import prose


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
    return completion(
        prose(random.Random(f"{request['seed']} {request['model']} {request.get('temperature')}"), 200, True)
    )


class MockEndpoint:
    """`answer` takes a request's body and gives the status and the reply."""

    def __init__(self):
        self.answer, self.requests, self.keys = article, [], []
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                mock.requests.append(request)
                mock.keys.append(self.headers["Authorization"])
                status, reply = mock.answer(request)
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Retry-After-Ms", "10")
                    self.end_headers()
                    self.wfile.write(json.dumps(reply).encode())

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
