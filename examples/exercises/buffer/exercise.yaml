title: A bounded buffer
file: buffer.py
entry: Buffer

checks:
  - {id: thread-safe, title: Threads can share the buffer, points: 10, aim: true}

hints:
  raised: Another thread changed the buffer after you had checked it. Hold one lock, and check again after each wait.
