import socketserver
import threading

values = {}
lock = threading.Lock()


def reply_to(command):
    match command.split():
        case ["SET", key, value]:
            values[key] = value
            return "OK"
        case ["GET", key]:
            return values.get(key, "NIL")
        case ["INCR", key]:
            values[key] = str(int(values.get(key, "0")) + 1)
            return values[key]
    return "ERROR"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            with lock:
                reply = reply_to(line.decode())
            self.wfile.write(f"{reply}\n".encode())


def serve_store(port):
    socketserver.ThreadingTCPServer(("127.0.0.1", port), Handler).serve_forever()
