"""Living in the caller's process: the loop thread, worker threads, fork and gevent."""
