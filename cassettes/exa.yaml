interactions:
- request:
    body: '{"query":"harbour","numResults":5,"type":"auto","contents":{"highlights":{"maxCharacters":1500}}}'
    headers: {}
    method: POST
    uri: https://api.exa.ai/search
  response:
    body:
      string: '{"results":[{"title":"Ferry times [sandbox]","url":"https://sandbox.example/ferries.md","text":"#
        Ferry times The ferry leaves the harbour hourly.","publishedDate":"2026-08-02","highlights":["#
        Ferry times The ferry leaves the harbour hourly."]},{"title":"Tide tables
        [sandbox]","url":"https://sandbox.example/tides.md","text":"# Tide tables
        High water at the harbour is at 06:12.","publishedDate":"2026-01-08","highlights":["#
        Tide tables High water at the harbour is at 06:12."]}]}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1
