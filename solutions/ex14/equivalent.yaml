- reference: right-task-per-connection.py
  mutant: 'run_archive_server: swap `asyncio.get_running_loop().add_signal_handler(signal.SIGT...` and `listener = await asyncio.start_server(handle, ''127.0.0.1''...`'
  reason: The handler is still installed before the first request is served, and no rule covers a signal during start-up.
- reference: right-task-per-connection.py
  mutant: 'run_archive_server.handle: drop `with suppress(OSError, asyncio.IncompleteReadError, asyncio.Ca...`'
  reason: The exception ends only that connection's task, and the connection is still closed. asyncio just logs it.
- reference: right-thread-per-connection.py
  mutant: 'run_archive_server.handle: drop `with connection.makefile(''rb'')`'
  reason: Nothing else refers to the file, so Python closes it when the function returns.
- reference: right-thread-per-connection.py
  mutant: 'run_archive_server.handle: drop `with suppress(OSError)`'
  reason: The exception ends only that connection's thread, and the connection is still closed. Python just prints it.
