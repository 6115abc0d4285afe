"""A ChatInterface that shows reasoning as a thought: a message with a title in its metadata."""

import sys

import gradio as gr

from model_client import stream_deltas


def respond(message, history):
    reasoning = answer = ""
    for delta in stream_deltas(message):
        reasoning += delta.get("reasoning_content") or ""
        answer += delta.get("content") or ""
        messages = []
        if reasoning:
            metadata = {"title": "Thinking", "status": "done" if answer else "pending"}
            messages.append(gr.ChatMessage(content=reasoning, metadata=metadata))
        if answer:
            messages.append(gr.ChatMessage(content=answer))
        if messages:
            yield messages


maths = [{"left": "$$", "right": "$$", "display": True}, {"left": "$", "right": "$", "display": False}]
chat = gr.ChatInterface(respond, chatbot=gr.Chatbot(latex_delimiters=maths), concurrency_limit=None)
chat.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
