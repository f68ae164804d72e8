"""A TCP relay on loopback that cuts, stalls and silences connections on cue."""

import socket
import threading
import time
from contextlib import suppress


class Relay:
    def __init__(self, server_port, *, delay=0):
        """The start of each reply is passed on `delay` seconds late."""
        self._delay = delay
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._links = set()
        self._silenced = set()
        self._asked = set()  # the links on which a reply is due
        self._flowing = threading.Event()
        self._flowing.set()
        self._chunks_left = None
        self.port = self._listener.getsockname()[1]
        self.is_refusing = False  # hangs up on each new connection
        self.accepted = self.most_at_once = self.chunks = self.bytes = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _end(self._listener)
        self.cut()
        self.resume()

    def cut(self):
        """Ends the connections there are, as a server restart does."""
        for link in list(self._links):
            self._drop(link)

    def cut_after(self, chunks):
        """Lets so many more pieces of data through, either way, and cuts at the next. None calls it off."""
        self._chunks_left = chunks

    def silence(self):
        """The connections there are stay open and carry nothing, as after sleep. New ones work."""
        self._silenced |= self._links

    def stall(self):
        """Holds all data back until `resume`."""
        self._flowing.clear()

    def resume(self):
        self._flowing.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                self._link(self._listener.accept()[0])

    def _link(self, client):
        self.accepted += 1
        server = socket.socket()
        link = client, server
        if self.is_refusing or server.connect_ex(("127.0.0.1", self._server_port)):
            self._drop(link)
            return
        self._links.add(link)
        self.most_at_once = max(self.most_at_once, len(self._links - self._silenced))
        for source, sink in (link, link[::-1]):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._carry, args=(link, source, sink), daemon=True).start()

    def _carry(self, link, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if source is link[0]:
                    self._asked.add(link)
                elif link in self._asked:
                    self._asked.remove(link)
                    time.sleep(self._delay)
                self._flowing.wait()
                if self._chunks_left == 0:
                    self._chunks_left = None
                    break
                if self._chunks_left:
                    self._chunks_left -= 1
                self.chunks += 1
                self.bytes += len(data)
                if link not in self._silenced:
                    sink.sendall(data)
        if link not in self._silenced:
            self._drop(link)

    def _drop(self, link):
        self._links.discard(link)
        for end in link:
            _end(end)


def _end(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
