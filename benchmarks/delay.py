"""A proxy on loopback that makes each round trip to a server take longer, and counts them."""

import socket
import time
from contextlib import suppress
from threading import Thread

_CHUNK_BYTES = 2**20


class DelayingProxy:
    def __init__(self, server_port: int, seconds: float) -> None:
        self._server_port, self._seconds = server_port, seconds
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self.round_trips = 0
        Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            client, _ = self._listener.accept()
            server = socket.create_connection(("127.0.0.1", self._server_port))
            Thread(target=self._pass_on, args=(client, server, False), daemon=True).start()
            Thread(target=self._pass_on, args=(server, client, True), daemon=True).start()

    def _pass_on(self, source: socket.socket, target: socket.socket, is_answer: bool) -> None:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        buffer = memoryview(bytearray(_CHUNK_BYTES))
        with suppress(OSError), source:
            while size := source.recv_into(buffer):
                if is_answer:
                    self.round_trips += 1
                    time.sleep(self._seconds)
                target.sendall(buffer[:size])
            target.shutdown(socket.SHUT_WR)
