// Keeps the page current, in place: what is open, focused or being typed stays as it is. The page works without this.

const EVERY_MS = 1500;
const connection = document.getElementById('connection');
let timer;
let heardAt = new Date();
let isLooking = false;

async function load(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(20_000) });
  // A proxy answers in the place of a server that is gone.
  if (response.status > 500) throw new Error('No server');
  if (!response.ok) throw new Error('Refused', { cause: await response.text() });
  return new DOMParser().parseFromString(await response.text(), 'text/html');
}

/** `since` is when the new HTML was asked for. It knows nothing of a field that was saved after that. */
function morph(old, next, since) {
  const isTheirs = (node) =>
    node.dataset?.unsaved !== undefined ||
    Number(node.dataset?.savedAt) >= since ||
    (node === document.activeElement && node.type === 'textarea');
  window.Idiomorph.morph(old, next, {
    callbacks: {
      beforeNodeMorphed: (node) => node.id !== 'unsent' && !isTheirs(node),
      beforeAttributeUpdated: (name) => name !== 'open',
    },
  });
}

async function follow() {
  const page = document.getElementById('page');
  const since = Date.now();
  const first = await load(`${location.pathname}?part=live`);
  const { stamp } = first.querySelector('[data-stamp]').dataset;
  if (stamp === page.dataset.stamp) {
    const overview = document.getElementById('overview');
    if (overview !== null) morph(overview, first.getElementById('overview'), since);
    return;
  }
  const whole = await load(location.pathname);
  const next = whole.getElementById('page');
  if (next.dataset.run !== page.dataset.run) return location.reload();
  document.title = whole.title;
  morph(page, next, since);
  dispatchEvent(new Event('pilot:changed'));
}

async function look() {
  if (isLooking) return;
  clearTimeout(timer);
  isLooking = true;
  try {
    if (!document.hidden) {
      await follow();
      heardAt = new Date();
      connection.textContent = '';
    }
  } catch ({ cause }) {
    const why = typeof cause === 'string' ? cause : 'Connection lost. `pilot report` serves this page again.';
    const text = `${why.replaceAll('`', '"')} You see how it stood at ${heardAt.toLocaleTimeString()}.`;
    if (connection.textContent !== text) connection.textContent = text;
  }
  document.body.classList.toggle('stale', connection.textContent !== '');
  isLooking = false;
  timer = setTimeout(look, EVERY_MS);
}

function unfoldTarget() {
  document.querySelector('details:target')?.setAttribute('open', '');
}

addEventListener('pilot:sent', look);
document.addEventListener('visibilitychange', look);
addEventListener('hashchange', unfoldTarget);
unfoldTarget();
timer = setTimeout(look, EVERY_MS);
