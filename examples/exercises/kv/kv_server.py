import socket

values: dict[str, str] = {}


def reply_to(command: str) -> str:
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


def serve_store(port: int) -> None:
    with socket.create_server(("127.0.0.1", port)) as listener:
        while True:
            connection, _ = listener.accept()
            with connection, connection.makefile() as lines:
                for line in lines:
                    connection.sendall(f"{reply_to(line)}\n".encode())
