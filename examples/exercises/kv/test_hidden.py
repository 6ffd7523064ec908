PORT = 6400


def serve(submission, clients, about):
    return submission.call("serve_store", PORT, port=PORT, clients=clients, about=about).clients


def asking(*commands, at):
    def client(client):
        client.connect()
        client.sleep(at)
        return [client.ask(command, timeout=1) for command in commands]

    return client


def test_commands(submission, workload):
    colour = workload.secret("colour")

    def visitor(client):
        replies = [client.ask(command) for command in ["GET a", f"SET a {colour}", "SET n 41", "INCR n"]]
        client.connect()  # as another client
        return [*replies, client.ask("GET a"), client.ask("INCR m")]

    about = "GET a, SET a colour, SET n 41, INCR n; then on a new connection GET a, INCR m"
    assert serve(submission, [visitor], about)[0] == ["NIL", "OK", "OK", "42", colour, "1"]


def test_concurrent(submission):
    def silent(client):
        client.send("GET ")
        client.sleep(5)

    about = "One client stops in the middle of a line, and another sends SET a 1, GET a"
    assert serve(submission, [silent, asking("SET a 1", "GET a", at=0.5)], about)[1] == ["OK", "1"]


def test_atomic(submission):
    clients = [asking("INCR n", at=0.5), asking("INCR n", at=0.5), asking("GET n", at=1)]
    first, second, later = serve(submission, clients, "Two clients send INCR n at the same time, and later one GET n")
    assert sorted(first + second) + later == ["1", "2", "2"], "lost-update: The two increments did not give 1 and 2."
