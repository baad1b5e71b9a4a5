interactions:
- request:
    body: '{"model":"gpt-5-mini","stream":false,"input":[{"content":"Search the web
      and cite a source: which version of Python added tomllib?","role":"user","type":"message"}],"tools":[{"type":"web_search","filters":{"allowed_domains":["python.org"]}}]}'
    headers: {}
    method: POST
    uri: https://api.openai.com/v1/responses
  response:
    body:
      string: '{"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-5",
        "status": "completed", "output": [{"type": "web_search_call", "id": "ws_1",
        "status": "completed", "action": {"type": "search", "query": "tides"}}, {"type":
        "message", "id": "msg_1", "role": "assistant", "status": "completed", "content":
        [{"type": "output_text", "text": "From the test suite''s mock, not from OpenAI:
        Python 3.11.", "annotations": [{"type": "url_citation", "url": "https://docs.python.org/3/library/tomllib.html",
        "title": "tomllib", "start_index": 0, "end_index": 1}]}]}], "usage": {"input_tokens":
        1, "input_tokens_details": {"cached_tokens": 0}, "output_tokens": 1, "output_tokens_details":
        {"reasoning_tokens": 0}, "total_tokens": 2}}'
    headers:
      content-type:
      - application/json
    status:
      code: 200
      message: OK
version: 1
