- reference: right-select-and-generators.py
  mutant: 'poll_all: drop `connection.close()`'
  reason: The loop no longer waits on this socket, and Python closes it when poll_all returns.
- reference: right-select-and-generators.py
  mutant: 'poll_all: drop `connection.close()` (2)'
  reason: The loop has ended, and Python closes the socket when poll_all returns.
- reference: right-selector-and-buffers.py
  mutant: 'poll_all.finish: drop `connection.close()`'
  reason: The socket is unregistered, and Python closes it once nothing refers to it.
