// assistant-ui's Thread and Markdown. Reasoning is a part of its own, which the app must draw.
import { AssistantRuntimeProvider, useExternalStoreRuntime } from '@assistant-ui/react';
import { AssistantActionBar, AssistantMessage, BranchPicker, makeMarkdownText, Thread } from '@assistant-ui/react-ui';
import '@assistant-ui/react-ui/styles/index.css';
import '@assistant-ui/react-ui/styles/markdown.css';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import 'katex/dist/katex.min.css';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import rehypeKatex from 'rehype-katex';
import remarkGfm from 'remark-gfm';
import remarkMath from 'remark-math';

/** Yields the parts of the reply so far. */
async function* streamReply(content, signal) {
  const response = await fetch('/v1/chat/completions', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'mock', stream: true, messages: [{ role: 'user', content }] }),
    signal,
  });
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  let reasoning = '';
  let answer = '';
  for await (const { data } of events) {
    if (data === '[DONE]') continue;
    const { delta } = JSON.parse(data).choices[0];
    reasoning += delta.reasoning_content ?? '';
    answer += delta.content ?? '';
    const parts = [
      { type: 'reasoning', text: reasoning },
      { type: 'text', text: answer },
    ];
    yield parts.filter(({ text }) => text);
  }
}

/** On an external store, since `useLocalRuntime` throws as it mounts in this version. */
function useChatRuntime() {
  const [messages, setMessages] = useState([]);
  const [request, setRequest] = useState(null);
  const updateReply = (change) => setMessages((all) => all.with(-1, { ...all.at(-1), ...change }));

  async function onNew({ content }) {
    const controller = new AbortController();
    setRequest(controller);
    setMessages((all) => [...all, { role: 'user', content }, { role: 'assistant', content: [] }]);
    try {
      for await (const parts of streamReply(content, controller.signal)) updateReply({ content: parts });
    } catch (error) {
      updateReply({ status: { type: 'incomplete', reason: 'error', error: error.message } });
    } finally {
      setRequest(null);
    }
  }

  return useExternalStoreRuntime({
    messages,
    isRunning: request !== null,
    convertMessage: (message) => message,
    onNew,
    onCancel: async () => request.abort(),
  });
}

const Text = makeMarkdownText({ remarkPlugins: [remarkGfm, remarkMath], rehypePlugins: [rehypeKatex] });

const Reasoning = ({ status }) => (
  <details open={status.type === 'running'}>
    <summary>Reasoning</summary>
    <Text />
  </details>
);

const Message = () => (
  <AssistantMessage.Root>
    <AssistantMessage.Avatar />
    <AssistantMessage.Content components={{ Text, Reasoning }} />
    <BranchPicker />
    <AssistantActionBar />
  </AssistantMessage.Root>
);

const App = () => (
  <AssistantRuntimeProvider runtime={useChatRuntime()}>
    <Thread components={{ AssistantMessage: Message }} />
  </AssistantRuntimeProvider>
);

createRoot(document.getElementById('root')).render(<App />);
