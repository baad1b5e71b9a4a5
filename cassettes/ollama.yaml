interactions:
- request:
    body: '{"query":"harbour","max_results":5}'
    headers: {}
    method: POST
    uri: https://ollama.com/api/web_search
  response:
    body:
      string: '{"results":[{"title":"Ferry times [sandbox]","url":"https://sandbox.example/ferries.md","content":"#
        Ferry times The ferry leaves the harbour hourly."},{"title":"Tide tables [sandbox]","url":"https://sandbox.example/tides.md","content":"#
        Tide tables High water at the harbour is at 06:12."}]}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1
