"""A loopback server that speaks OpenAI's and Anthropic's protocols, and rejects what they do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests import model_rules
from tests.model_rules import seal


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        status, body = self._response(request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _response(self, request):
        server = self.server
        route = self.path.partition("?")[0]
        if route not in ROUTES:
            return 404, {"error": {"message": "There is no such path."}}
        find_faults, write_response = ROUTES[route]
        if fault := next(find_faults(request, server.dialect), None):
            server.rejections.append(fault)
            return 400, {"error": {"type": "invalid_request_error", "message": fault}}
        answer = server.answer(request)
        if isinstance(answer, int):
            key = self.headers["Authorization"] or self.headers["X-Api-Key"]
            return answer, {"error": {"message": f"fault, with {key}"}}
        if isinstance(answer, Exception):
            return 400, {"error": {"message": str(answer)}}
        if isinstance(answer, dict):
            return 200, answer
        return 200, write_response(answer, request, server)

    def log_message(self, *_):
        pass


def openai(answer):
    message = {"role": "assistant", "content": answer}
    if isinstance(answer, tuple):
        function = {"name": answer[0], "arguments": json.dumps(answer[1])}
        message |= {
            "content": None,
            "tool_calls": [{"id": "c", "type": "function", "function": function}],
        }
    return {"choices": [{"index": 0, "message": message}], "usage": {"total_tokens": 10}}


def anthropic(answer):
    block = {"type": "text", "text": answer}
    if isinstance(answer, tuple):
        block = {"type": "tool_use", "id": "c", "name": answer[0], "input": answer[1]}
    usage = {"input_tokens": 6, "output_tokens": 4}
    return {"type": "message", "role": "assistant", "content": [block], "usage": usage}


def responses(answer):
    content = [{"type": "output_text", "text": answer, "annotations": []}]
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    if isinstance(answer, tuple):
        item = {"type": "function_call", "id": "fc_1", "call_id": "c", "name": answer[0]}
        item["arguments"] = json.dumps(answer[1])
    usage = {"input_tokens": 6, "output_tokens": 4, "total_tokens": 10}
    return {"object": "response", "status": "completed", "output": [item], "usage": usage}


def _chat_response(answer, request, server):
    body = openai(answer)
    message = body["choices"][0]["message"]
    sealed = seal(sum(turn["role"] == "tool" for turn in request["messages"]))
    if server.dialect == "deepseek":
        message["reasoning_content"] = "Let me see."
    if server.dialect == "openrouter":
        message["reasoning_details"] = [{"type": "reasoning.encrypted", "data": sealed}]
    if server.dialect == "gemini" and "tool_calls" in message:
        message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": sealed}}
    if server.context_tokens:
        tokens = len(json.dumps(request["messages"])) // 4
        # Ollama keeps half a window of a prompt that does not fit, and reports only that.
        read = tokens if tokens <= server.context_tokens else server.context_tokens // 2
        body["usage"] = {"prompt_tokens": read, "completion_tokens": 4, "total_tokens": read + 4}
    return body


def _responses_response(answer, request, server):
    body = responses(answer)
    if server.dialect:
        results = json.dumps(request["input"]).count('"function_call_output"')
        summary = [{"type": "summary_text", "text": "Let me see."}]
        reasoning = {"type": "reasoning", "id": f"rs_{results}", "summary": summary}
        if "reasoning.encrypted_content" in request.get("include", []):
            reasoning["encrypted_content"] = seal(results)
        body["output"].insert(0, reasoning)
    return body


def _messages_response(answer, request, server):
    body = anthropic(answer)
    if server.dialect == "claude":
        results = json.dumps(request["messages"]).count('"tool_result"')
        body["content"][:0] = model_rules.thinking_blocks(results)
    return body


ROUTES = {
    "/v1/chat/completions": (model_rules.chat_faults, _chat_response),
    "/v1/responses": (model_rules.responses_faults, _responses_response),
    "/v1/messages": (model_rules.messages_faults, _messages_response),
}


class ModelServer(ThreadingHTTPServer):
    """An answer is text, a tool's name and arguments, an HTTP status, an error or a whole body.

    `dialect` makes it act as a reasoning model of one provider: `claude`, `deepseek`, `gemini`,
    `openrouter`, `azure`, or `newest` for OpenAI's models that take tools only through Responses.
    `context_tokens` makes it cut long prompts silently. `rejections` lists the faults it found.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.requests = f"http://127.0.0.1:{self.server_port}", []
        self.headers = []
        self.rejections = []
        self.dialect = None
        self.context_tokens = None
        self.answer = lambda request: "Hello."
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def in_turn(self, *answers):
        waiting = list(answers)
        self.answer = lambda request: waiting.pop(0) if waiting[1:] else waiting[0]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def ending_with(provider, reason, answer="Done."):
    """Return a whole response body that gives this reason for why the reply ended."""
    if provider == "anthropic":
        return anthropic(answer) | {"stop_reason": reason}
    body = openai(answer)
    body["choices"][0]["finish_reason"] = reason
    return body
