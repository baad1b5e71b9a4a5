interactions:
- request:
    body: '{"contents":[{"parts":[{"text":"harbour"}]}],"tools":[{"google_search":{}}]}'
    headers: {}
    method: POST
    uri: https://generativelanguage.googleapis.com/v1beta/models/gemini-3.6-flash:generateContent
  response:
    body:
      string: '{"candidates":[{"content":{"parts":[{"text":"# Ferry times The ferry
        leaves the harbour hourly. [1] # Tide tables High water at the harbour is
        at 06:12. [2]"}]},"groundingMetadata":{"groundingChunks":[{"web":{"uri":"https://sandbox.example/ferries.md","title":"Ferry
        times [sandbox]"}},{"web":{"uri":"https://sandbox.example/tides.md","title":"Tide
        tables [sandbox]"}}]}}]}'
    headers:
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
version: 1
