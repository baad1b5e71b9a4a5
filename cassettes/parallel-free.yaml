interactions:
- request:
    body: '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"openclaw-tools","version":"-"}}}'
    headers: {}
    method: POST
    uri: https://mcp.parallel.ai/mcp
  response:
    body:
      string: 'event: message

        data: {"jsonrpc": "2.0", "id": 1, "result": {"protocolVersion": "2025-06-18"}}


        '
    headers:
      Content-Type:
      - text/event-stream
      mcp-session-id:
      - sandbox
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc":"2.0","method":"notifications/initialized"}'
    headers: {}
    method: POST
    uri: https://mcp.parallel.ai/mcp
  response:
    body:
      string: ''
    headers: {}
    status:
      code: 202
      message: Accepted
- request:
    body: '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"web_search","arguments":{"objective":"harbour","search_queries":["harbour"],"session_id":"-"}}}'
    headers: {}
    method: POST
    uri: https://mcp.parallel.ai/mcp
  response:
    body:
      string: 'event: message

        data: {"jsonrpc": "2.0", "id": 2, "result": {"structuredContent": {"search_id":
        "sandbox", "session_id": "sandbox", "results": [{"url": "https://sandbox.example/ferries.md",
        "title": "Ferry times [sandbox]", "publish_date": "2026-08-02", "excerpts":
        ["# Ferry times The ferry leaves the harbour hourly."]}, {"url": "https://sandbox.example/tides.md",
        "title": "Tide tables [sandbox]", "publish_date": "2026-01-08", "excerpts":
        ["# Tide tables High water at the harbour is at 06:12."]}]}}}


        '
    headers:
      Content-Type:
      - text/event-stream
      mcp-session-id:
      - sandbox
    status:
      code: 200
      message: OK
version: 1
