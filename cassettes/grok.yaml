interactions:
- request:
    body: '{"model":"grok-4.7","input":[{"role":"user","content":"harbour"}],"tools":[{"type":"web_search"}],"store":false,"reasoning":{"effort":"low"}}'
    headers: {}
    method: POST
    uri: https://api.x.ai/v1/responses
  response:
    body:
      string: '{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"#
        Ferry times The ferry leaves the harbour hourly. [1] # Tide tables High water
        at the harbour is at 06:12. [2]","annotations":[{"type":"url_citation","url":"https://sandbox.example/ferries.md"},{"type":"url_citation","url":"https://sandbox.example/tides.md"}]}]}]}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1
