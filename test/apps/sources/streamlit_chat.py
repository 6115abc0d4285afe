"""A chat that streams its reasoning into a status box, and then its answer below that."""

from itertools import groupby

import streamlit as st

from model_client import stream_deltas

st.title("Chat")
history = st.session_state.setdefault("history", [])

for message in history:
    with st.chat_message(message["role"]):
        if "reasoning" in message:
            st.expander("Thoughts").markdown(message["reasoning"])
        st.markdown(message["content"])

if prompt := st.chat_input("Ask anything"):
    history.append({"role": "user", "content": prompt})
    st.chat_message("user").markdown(prompt)

    reply = {"role": "assistant", "content": ""}
    deltas = (delta for delta in stream_deltas(prompt) if delta.get("content") or delta.get("reasoning_content"))
    with st.chat_message("assistant"):
        for is_reasoning, run in groupby(deltas, lambda delta: "reasoning_content" in delta):
            if is_reasoning:
                with st.status("Thinking...", expanded=True) as status:
                    reply["reasoning"] = st.write_stream(delta["reasoning_content"] for delta in run)
                    status.update(label="Thoughts", state="complete", expanded=False)
            else:
                reply["content"] = st.write_stream(delta["content"] for delta in run)
    history.append(reply)
