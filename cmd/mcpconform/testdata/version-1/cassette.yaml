---
version: 2
mcpconform:
  version: 1
  upstream: 'http://127.0.0.1:33375'
  servers:
    - name: calc
      url: 'http://127.0.0.1:45735/mcp'
interactions:
  - id: 0
    request:
      method: POST
      url: 'http://127.0.0.1:45735/mcp'
      host: '127.0.0.1:45735'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 165
      headers:
        Accept: ['application/json, text/event-stream']
        Accept-Encoding: [gzip]
        Content-Length: ['165']
        Content-Type: [application/json]
        User-Agent: [Go-http-client/1.1]
      body: "\
        {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\
        \"params\":{\"clientInfo\":{\"name\":\"mcpconform-reference\",\
        \"version\":\"1\"},\"protocolVersion\":\"2025-11-25\",\
        \"capabilities\":{}}}"
    response:
      code: 200
      status: '200 OK'
      duration: 754us
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 141
      headers:
        Content-Length: ['141']
        Content-Type: [application/json]
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
        Mcp-Session-Id: [session-5c3132af-1]
      body: "\
        {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"protocolVersion\":\"2025-11-25\",\
        \"capabilities\":{\"tools\":{}},\"serverInfo\":{\"name\":\"calc\",\
        \"version\":\"1.0.0\"}}}"
    mcpconform:
      server: calc
      began: 11.278ms
      took: 828us
      chunks: [141@825us]
  - id: 1
    request:
      method: POST
      url: 'http://127.0.0.1:45735/mcp'
      host: '127.0.0.1:45735'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 66
      headers:
        Accept: ['application/json, text/event-stream']
        Accept-Encoding: [gzip]
        Content-Length: ['66']
        Content-Type: [application/json]
        Mcp-Protocol-Version: ['2025-11-25']
        Mcp-Session-Id: [session-5c3132af-1]
        User-Agent: [Go-http-client/1.1]
      body: '{"jsonrpc":"2.0","method":"notifications/initialized","params":{}}'
    response:
      code: 202
      status: '202 Accepted'
      duration: 230us
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 0
      headers:
        Content-Length: ['0']
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
    mcpconform:
      server: calc
      began: 13.577ms
      took: 281us
  - id: 2
    request:
      method: POST
      url: 'http://127.0.0.1:45735/mcp'
      host: '127.0.0.1:45735'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 58
      headers:
        Accept: ['application/json, text/event-stream']
        Accept-Encoding: [gzip]
        Content-Length: ['58']
        Content-Type: [application/json]
        Mcp-Protocol-Version: ['2025-11-25']
        Mcp-Session-Id: [session-5c3132af-1]
        User-Agent: [Go-http-client/1.1]
      body: '{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{}}'
    response:
      code: 200
      status: '200 OK'
      duration: 208us
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 173
      headers:
        Content-Length: ['173']
        Content-Type: [application/json]
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
      body: "\
        {\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{\"tools\":[{\"name\":\"sub\",\
        \"description\":\"mctool9fcd58a19a\",\"inputSchema\":{\"type\":\"object\",\
        \"properties\":{}}}],\"nextCursor\":\"dG9vbHMgcGFnZSAy\"}}"
    mcpconform:
      server: calc
      began: 15.005ms
      took: 354us
      chunks: [173@335us]
  - id: 3
    request:
      method: POST
      url: 'http://127.0.0.1:45735/mcp'
      host: '127.0.0.1:45735'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 85
      headers:
        Accept: ['application/json, text/event-stream']
        Accept-Encoding: [gzip]
        Content-Length: ['85']
        Content-Type: [application/json]
        Mcp-Protocol-Version: ['2025-11-25']
        Mcp-Session-Id: [session-5c3132af-1]
        User-Agent: [Go-http-client/1.1]
      body: '{"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"cursor":"dG9vbHMgcGFnZSAy"}}'
    response:
      code: 200
      status: '200 OK'
      duration: 255us
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 184
      headers:
        Content-Length: ['184']
        Content-Type: [application/json]
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
      body: "\
        {\"jsonrpc\":\"2.0\",\"id\":3,\"result\":{\"tools\":[{\"name\":\"add\",\
        \"description\":\"mctool237879af53\",\"inputSchema\":{\"type\":\"object\",\
        \"properties\":{\"a\":{\"type\":\"number\"},\"b\":{\"type\":\"number\"}}}}]}}"
    mcpconform:
      server: calc
      began: 16.549ms
      took: 354us
      chunks: [184@326us]
  - id: 4
    request:
      method: POST
      url: 'http://127.0.0.1:33375/v1/messages'
      host: '127.0.0.1:33375'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 357
      headers:
        Accept: [application/json]
        Accept-Encoding: [gzip]
        Anthropic-Version: ['2026-10-21']
        Content-Length: ['357']
        Content-Type: [application/json]
        User-Agent: [Go-http-client/1.1]
        X-Api-Key: ['[redacted]']
      body: "\
        {\"max_tokens\":8192,\"messages\":[{\"content\":\"add 2 and 3\",\
        \"role\":\"user\"}],\"model\":\"claude-opus-5-5\",\
        \"tools\":[{\"description\":\"mctool9fcd58a19a\",\
        \"input_schema\":{\"type\":\"object\",\"properties\":{}},\
        \"name\":\"calc__sub\"},{\"description\":\"mctool237879af53\",\
        \"input_schema\":{\"type\":\"object\",\"properties\":{\"a\":{\"type\":\"number\"},\
        \"b\":{\"type\":\"number\"}}},\"name\":\"calc__add\"}]}"
    response:
      code: 200
      status: '200 OK'
      duration: 1.996ms
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 455
      headers:
        Content-Length: ['455']
        Content-Type: [application/json]
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
      body: "\
        {\"id\":\"msg_mcs1a1n0\",\"type\":\"message\",\"role\":\"assistant\",\
        \"model\":\"claude-opus-5-5\",\"content\":[{\"type\":\"tool_use\",\
        \"id\":\"toolu_mcs1a1n1\",\"name\":\"calc__add\",\
        \"input\":{\"a\":2,\"b\":3}}],\"stop_reason\":\"tool_use\",\
        \"stop_sequence\":null,\"stop_details\":null,\"usage\":{\"input_tokens\":44,\"cache_creation_input_tokens\":0,\"cache_read_input_tokens\":0,\"output_tokens\":6,\"cache_creation\":{\"ephemeral_5m_input_tokens\":0,\"ephemeral_1h_input_tokens\":0},\
        \"service_tier\":\"standard\"}}"
    mcpconform:
      began: 18.337ms
      took: 2.061ms
      chunks: [455@2.058ms]
  - id: 5
    request:
      method: POST
      url: 'http://127.0.0.1:45735/mcp'
      host: '127.0.0.1:45735'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 96
      headers:
        Accept: ['application/json, text/event-stream']
        Accept-Encoding: [gzip]
        Content-Length: ['96']
        Content-Type: [application/json]
        Mcp-Protocol-Version: ['2025-11-25']
        Mcp-Session-Id: [session-5c3132af-1]
        User-Agent: [Go-http-client/1.1]
      body: '{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"add","arguments":{"a":2,"b":3}}}'
    response:
      code: 200
      status: '200 OK'
      duration: 827us
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 90
      headers:
        Content-Length: ['90']
        Content-Type: [application/json]
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
      body: '{"jsonrpc":"2.0","id":4,"result":{"content":[{"type":"text","text":"5 mcref75586adc6f"}]}}'
    mcpconform:
      server: calc
      began: 21.889ms
      took: 893us
      chunks: [90@891us]
  - id: 6
    request:
      method: POST
      url: 'http://127.0.0.1:33375/v1/messages'
      host: '127.0.0.1:33375'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 585
      headers:
        Accept: [application/json]
        Accept-Encoding: [gzip]
        Anthropic-Version: ['2026-10-21']
        Content-Length: ['585']
        Content-Type: [application/json]
        User-Agent: [Go-http-client/1.1]
        X-Api-Key: ['[redacted]']
      body: "\
        {\"max_tokens\":8192,\"messages\":[{\"content\":\"add 2 and 3\",\
        \"role\":\"user\"},{\"content\":[{\"id\":\"toolu_mcs1a1n1\",\
        \"input\":{\"a\":2,\"b\":3},\"name\":\"calc__add\",\
        \"type\":\"tool_use\"}],\"role\":\"assistant\"},{\"content\":[{\"content\":\"5 mcref75586adc6f\",\
        \"tool_use_id\":\"toolu_mcs1a1n1\",\"type\":\"tool_result\"}],\
        \"role\":\"user\"}],\"model\":\"claude-opus-5-5\",\
        \"tools\":[{\"description\":\"mctool9fcd58a19a\",\
        \"input_schema\":{\"type\":\"object\",\"properties\":{}},\
        \"name\":\"calc__sub\"},{\"description\":\"mctool237879af53\",\
        \"input_schema\":{\"type\":\"object\",\"properties\":{\"a\":{\"type\":\"number\"},\
        \"b\":{\"type\":\"number\"}}},\"name\":\"calc__add\"}]}"
    response:
      code: 200
      status: '200 OK'
      duration: 362us
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 407
      headers:
        Content-Length: ['407']
        Content-Type: [application/json]
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
      body: "\
        {\"id\":\"msg_mcs2a1n0\",\"type\":\"message\",\"role\":\"assistant\",\
        \"model\":\"claude-opus-5-5\",\"content\":[{\"type\":\"text\",\
        \"text\":\"2 + 3 = 5\"}],\"stop_reason\":\"end_turn\",\
        \"stop_sequence\":null,\"stop_details\":null,\"usage\":{\"input_tokens\":57,\"cache_creation_input_tokens\":0,\"cache_read_input_tokens\":0,\"output_tokens\":3,\"cache_creation\":{\"ephemeral_5m_input_tokens\":0,\"ephemeral_1h_input_tokens\":0},\
        \"service_tier\":\"standard\"}}"
    mcpconform:
      began: 25.592ms
      took: 424us
      chunks: [407@422us]
  - id: 7
    request:
      method: DELETE
      url: 'http://127.0.0.1:45735/mcp'
      host: '127.0.0.1:45735'
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 0
      headers:
        Accept-Encoding: [gzip]
        Mcp-Protocol-Version: ['2025-11-25']
        Mcp-Session-Id: [session-5c3132af-1]
        User-Agent: [Go-http-client/1.1]
    response:
      code: 200
      status: '200 OK'
      duration: 226us
      proto: HTTP/1.1
      proto_major: 1
      proto_minor: 1
      content_length: 0
      headers:
        Content-Length: ['0']
        Date: ['Wed, 30 Dec 2026 05:11:18 GMT']
    mcpconform:
      server: calc
      began: 27.215ms
      took: 228us
end: finished
