/** Asks who is signed in. Only a 200 without a user means nobody: the route may also be refused on a working page. */
export async function signedInAs(): Promise<string | false | null> {
  try {
    const response = await fetch('/api/auth/session', { signal: AbortSignal.timeout(5000) });
    if (!response.ok) return null;
    const { user } = (await response.json()) as { user?: { id?: string } };
    return user ? String(user.id ?? '') : false;
  } catch {
    return null;
  }
}

export async function findConversation({
  nonce,
  limit,
}: {
  nonce: string;
  limit: number;
}): Promise<string | false | null> {
  type Node = { message?: { author: { role: string }; content: unknown } | null };
  const headers: Record<string, string> = {};
  const get = async <Body>(path: string): Promise<Body> => {
    const response = await fetch(path, { headers, signal: AbortSignal.timeout(5000) });
    if (!response.ok) throw new Error(String(response.status));
    return response.json() as Promise<Body>;
  };
  try {
    headers.authorization = `Bearer ${(await get<{ accessToken: string }>('/api/auth/session')).accessToken}`;
    const { items } = await get<{ items: { id: string }[] }>(
      `/backend-api/conversations?offset=0&limit=${limit}&order=updated`,
    );
    for (const { id } of items) {
      const { mapping } = await get<{ mapping: Record<string, Node> }>(`/backend-api/conversation/${id}`);
      const said = Object.values(mapping).filter(({ message }) => message?.author.role === 'user');
      if (said.some(({ message }) => JSON.stringify(message?.content).includes(`:${nonce}`))) return id;
    }
    return false;
  } catch {
    return null;
  }
}
