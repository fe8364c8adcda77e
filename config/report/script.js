// Saves answers as they are given, and keeps the first screen current. The page works without this.

const form = document.getElementById('answers');
const live = document.getElementById('live');
const saving = document.getElementById('saving');
const version = form.elements.version.value;
const address = location.pathname;
const draftPrefix = `pilot ${form.dataset.run} `;
/** Typed, and not yet on the server. A copy stays in localStorage, for whichever tab opens next. */
const unsaved = new Map();
let timer;
let isSaving = false;

function tell(text, isProblem = false) {
  saving.textContent = text;
  saving.className = isProblem ? 'bad' : '';
}

function note({ name, value, type }) {
  unsaved.set(name, value);
  // An OK or NG is about one version of the work. Words are worth carrying to the next.
  if (type !== 'radio') localStorage.setItem(draftPrefix + name, value);
  clearTimeout(timer);
  timer = setTimeout(save, type === 'radio' ? 0 : 400);
}

async function save() {
  if (isSaving || unsaved.size === 0) return;
  const sent = [...unsaved];
  const body = new URLSearchParams([['version', version], ['partial', '1'], ...sent]);
  isSaving = true;
  const response = await fetch(address, { method: 'POST', body }).catch(() => null);
  isSaving = false;
  if (response?.status === 409) {
    return tell('Not saved: this version is closed. Reload, and your comments are carried to the current one.', true);
  }
  if (response?.status !== 204) {
    timer = setTimeout(save, 3000);
    return tell(`Not saved yet. ${response ? await response.text() : 'Is `pilot report` still running?'}`, true);
  }
  for (const [name, value] of sent.filter(([name, value]) => unsaved.get(name) === value)) {
    unsaved.delete(name);
    if (localStorage.getItem(draftPrefix + name) === value) localStorage.removeItem(draftPrefix + name);
  }
  tell('Saved');
  return save();
}

function restoreDrafts() {
  for (const field of form.querySelectorAll('textarea:enabled')) {
    const draft = localStorage.getItem(draftPrefix + field.name);
    if (draft === null) continue;
    field.value = draft.startsWith(field.value) || field.value.startsWith(draft) ? draft : `${field.value}\n${draft}`;
    field.closest('details')?.setAttribute('open', '');
    note(field);
  }
}

async function refresh() {
  const response = document.hidden ? null : await fetch(`${address}?part=live`).catch(() => null);
  if (response?.ok) {
    const next = new DOMParser().parseFromString(await response.text(), 'text/html').body.firstElementChild;
    const hasMoved = next.dataset.stage !== firstStage;
    // Someone who is reading or typing further down is not interrupted.
    if (hasMoved && unsaved.size === 0 && scrollY < innerHeight / 2 && !form.contains(document.activeElement))
      location.reload();
    else if (hasMoved && unsaved.size === 0) tell('The run has moved on. Reload to see all of it.');
    if (!live.contains(document.activeElement) && next.outerHTML !== live.innerHTML) live.replaceChildren(next);
  }
  setTimeout(refresh, 2000);
}

const firstStage = live.firstElementChild.dataset.stage;
form.addEventListener('input', ({ target }) => note(target));
form.addEventListener('submit', (event) => {
  // A whole form would undo what another tab has saved, so with answers on the server only the changes are sent.
  if (
    form.querySelector('input:checked') === null &&
    [...form.querySelectorAll('textarea')].every(({ value }) => value === '')
  )
    return;
  event.preventDefault();
  if (unsaved.size === 0) tell('Saved');
  void save();
});
addEventListener('beforeunload', (event) => {
  if ([...unsaved.keys()].some((name) => localStorage.getItem(draftPrefix + name) === null)) event.preventDefault();
});
addEventListener('hashchange', () => document.querySelector('details:target')?.setAttribute('open', ''));
restoreDrafts();
setTimeout(refresh, 2000);
