// Deep Chat with its own OpenAI client, pointed at the mock model. It has no place for reasoning, and shows none.
import 'deep-chat';
import katex from 'katex';
import 'katex/dist/katex.min.css';

window.katex = katex;

const chat = document.createElement('deep-chat');
chat.directConnection = { openAI: { key: 'unused', completions: true } };
chat.connect = { url: '/v1/chat/completions', stream: true };
chat.remarkable = { math: true };
chat.style.cssText = 'width: 720px; height: 90vh';
document.getElementById('root').append(chat);
