title: A key-value server
file: kv_server.py
entry: serve_store

checks:
  - {id: commands, title: All clients see the same values, points: 3}
  - {id: concurrent, title: A silent client stalls nobody, points: 4, aim: true}
  - {id: atomic, title: No increment is lost, points: 3}

mistakes:
  lost-update: Two threads read the same value, and each added 1 to it. Hold one lock from the read to the write.
