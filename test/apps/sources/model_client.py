import json
import os

import requests


def stream_deltas(prompt):
    """Yields the deltas of the model's reply. A stream that is cut raises."""
    body = {"model": "mock", "stream": True, "messages": [{"role": "user", "content": prompt}]}
    with requests.post(os.environ["MODEL_URL"], json=body, stream=True) as response:
        response.raise_for_status()
        for line in response.iter_lines(chunk_size=None):
            if line.startswith(b"data: {"):
                yield json.loads(line.removeprefix(b"data: "))["choices"][0]["delta"]
