const DIALOG_ID = 'modal-conversation-history-rate-limit';

export function showThrottle(throttled: boolean): void {
  document.getElementById(DIALOG_ID)?.remove();
  if (!throttled) return;
  document.body.insertAdjacentHTML(
    'beforeend',
    `<div id="${DIALOG_ID}" class="backdrop"><div role="dialog"><h2>Too many requests</h2>
     <p>You’re making requests too quickly. Please wait a few minutes before trying again.</p><button type="button">Got it</button></div></div>`,
  );
}
