"""The network: one loop thread, pooled connections, the address guard and retries."""
