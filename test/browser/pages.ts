/** The page that the manuals' examples of looking are run on. */
export const SHOP = `<title>Shop</title>
<main>
  <h1>Shop</h1>
  <a href="#" onclick="log('sign in')">Sign In</a>
  <p class="results">An Error occurred at login; no error since.</p>
  <form aria-label="Account" oninput="log(event.target.value)" onsubmit="log('submit'); return false">
    <label>Username <input></label><input placeholder="Email"><label>Password <input type="password"></label>
    <button>Submit</button>
  </form>
  <div id="artifact" class="card" style="width: 200px; height: 60px; background: red"><a href="/help">Help</a></div>
  <button onclick="log('accept')">Accept</button><button onmouseover="log('hover')">Accept all</button>
  <button hidden>Secret menu</button>
  <p style="margin-top: 2000px"><a href="/far">Far down</a></p>
</main>`;

/** The ref on the line of `read`'s tree that has this name. */
export function refIn(tree: string, name: string): string {
  const ref = /\[(e\d+)\]/.exec(tree.split('\n').find((line) => line.includes(`"${name}" [`)) ?? '')?.[1];
  if (!ref) throw new Error(`No "${name}" in:\n${tree}`);
  return ref;
}
