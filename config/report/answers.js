// Sends what the person says, and keeps every word in localStorage until the server has it. The page works without this.

const RETRY_MS = 2000;
const NOTICE_MS = 5000;
const { plan, run, stop } = document.getElementById('page').dataset;
const saving = document.getElementById('saving');
/** Each tab has drafts of its own, so that two do not write over each other. */
const tab = String(Math.random());
let noticeTimer;

function tell(text, isProblem = false) {
  saving.textContent = text;
  saving.className = isProblem ? 'bad' : '';
  clearTimeout(noticeTimer);
  if (!isProblem && text !== '') noticeTimer = setTimeout(() => tell(''), NOTICE_MS);
}

/** This plan's entries of one kind, each with its key. */
function stored(kind) {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(`pilot ${kind} ${plan} `))
    .sort()
    .map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }));
}

function store(kind, name, value) {
  localStorage.setItem(`pilot ${kind} ${plan} ${name}`, JSON.stringify(value));
}

async function post(body) {
  const response = await fetch(location.pathname, { method: 'POST', body }).catch(() => null);
  // A proxy answers in the place of a server that is gone.
  return response === null || response.status > 500 ? null : { code: response.status, text: await response.text() };
}

// Drafts

function keepDraft({ id, value, dataset }) {
  const name = `${run} ${id} ${tab}`;
  if (value === '') localStorage.removeItem(`pilot draft ${plan} ${name}`);
  else store('draft', name, { run, id, text: value, about: dataset.about });
}

function forgetDrafts(id, text) {
  for (const draft of stored('draft')) if (draft.id === id && draft.text === text) localStorage.removeItem(draft.key);
}

function fieldFor(draft) {
  const field = draft.run === run ? document.getElementById(draft.id) : null;
  return field?.disabled ? null : field;
}

function restoreDrafts() {
  for (const draft of stored('draft')) {
    const field = fieldFor(draft);
    if (field === null) continue;
    const [own, { text }] = [field.value, draft];
    field.value = text.includes(own) ? text : own.includes(text) ? own : `${own}\n\n${text}`;
    for (let fold = field.closest('details'); fold !== null; fold = fold.parentElement.closest('details'))
      fold.open = true;
    edited(field);
    localStorage.removeItem(draft.key);
  }
}

function element(name, text, className = '') {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

/** Text whose field is gone, because the run or the report has moved on. */
function showUnsent() {
  const section = document.getElementById('unsent');
  const sent = [...document.querySelectorAll('.said')].map(({ textContent }) => textContent);
  const homeless = stored('draft').filter(
    (draft) => fieldFor(draft) === null && (!stop || draft.id.startsWith(`stop-${stop}-`)),
  );
  for (const { id, text } of homeless) if (sent.includes(text)) forgetDrafts(id, text);
  const unsent = homeless.filter(({ text }) => !sent.includes(text));
  const shown = JSON.stringify(unsent);
  if (shown === section.dataset.shown) return;
  if (unsent.length > section.querySelectorAll('.card').length)
    tell('What you were writing is no longer asked for. It is kept under "Typed, but not sent".', true);
  const cards = unsent.map(({ id, text, about }) => {
    const card = element('div', '', 'card');
    const button = element('button', 'Discard it', 'other');
    button.addEventListener('click', () => {
      forgetDrafts(id, text);
      showUnsent();
      tell('');
    });
    card.append(
      element('p', `You wrote this for ${about}. That has moved on, so nobody has read it.`),
      element('pre', text),
      button,
    );
    return card;
  });
  section.replaceChildren(element('h2', 'Typed, but not sent'), ...cards);
  section.hidden = unsent.length === 0;
  section.dataset.shown = shown;
}

// The checklist, which is saved as it is filled in

let saveTimer;
let isSaving = false;
let wantsVerdict = false;

function edited(field) {
  for (const each of field.form.elements) if (each.name === field.name) each.dataset.unsaved = '';
  if (field.form.id === 'answers') {
    clearTimeout(saveTimer);
    saveTimer = setTimeout(saveChecklist, field.type === 'radio' ? 0 : 400);
  }
  if (field.type === 'textarea') keepDraft(field);
}

async function saveChecklist() {
  const form = document.getElementById('answers');
  const fields = [...form.querySelectorAll('[data-unsaved]')];
  if (isSaving || (fields.length === 0 && !wantsVerdict)) return;
  const body = new URLSearchParams({ version: form.elements.version.value, run, partial: '1', merge: '1' });
  if (wantsVerdict) body.set('verdict', '1');
  for (const field of fields.filter(({ type, checked }) => type === 'textarea' || checked)) {
    body.set(field.name, field.value);
    if (field.type === 'textarea') body.set(`was:${field.name}`, field.defaultValue);
  }
  isSaving = true;
  const response = await post(body);
  isSaving = false;
  if (response?.code !== 204) {
    wantsVerdict &&= response === null;
    if (response === null) saveTimer = setTimeout(saveChecklist, RETRY_MS);
    return tell(
      response === null ? 'Not saved yet. This browser keeps it, and tries again.' : `Not saved. ${response.text}`,
      true,
    );
  }
  for (const field of fields) {
    const sent = body.get(field.name);
    if (field.type === 'textarea') field.defaultValue = sent;
    if (form.elements[field.name]?.value !== sent) continue;
    delete field.dataset.unsaved;
    field.dataset.savedAt = Date.now();
    forgetDrafts(field.id, sent);
  }
  wantsVerdict &&= !body.has('verdict');
  tell('Saved');
  dispatchEvent(new Event('pilot:sent'));
  return saveChecklist();
}

// Replies, which are sent when a button is pressed, and again until the server answers

let sendTimer;

/** The server takes the same reply once, however often it comes. */
async function sendOutbox() {
  clearTimeout(sendTimer);
  for (const { key, address, body, texts } of stored('outbox')) {
    if (address !== location.pathname) continue;
    const response = await post(new URLSearchParams(body));
    if (response === null) {
      sendTimer = setTimeout(sendOutbox, RETRY_MS);
      return tell('Not sent yet. This browser keeps it, and sends it when the server is back.', true);
    }
    if (JSON.parse(localStorage.getItem(key))?.body === body) localStorage.removeItem(key);
    const isKept = [200, 202, 422].includes(response.code);
    for (const [id, text] of isKept ? texts : []) {
      forgetDrafts(id, text);
      const field = document.getElementById(id);
      if (field?.value === text) field.value = '';
    }
    tell(isKept ? response.text : `Not sent. ${response.text}`, response.code >= 400);
    dispatchEvent(new Event('pilot:sent'));
  }
}

async function submitted(form, button) {
  if (form.id === 'answers') {
    wantsVerdict = button?.name === 'verdict';
    if (!wantsVerdict && form.querySelector('[data-unsaved]') === null) tell('Saved');
    return saveChecklist();
  }
  const body = new URLSearchParams([...new FormData(form), ['do', button.value], ['partial', '1']]);
  // A pause that came hours late would be a surprise.
  if (form.id === 'controls') {
    const response = await post(body);
    tell(response?.text ?? 'Not sent: the server does not answer.', response?.code !== 200);
    return dispatchEvent(new Event('pilot:sent'));
  }
  const texts = [...form.querySelectorAll('textarea')].map(({ id, value }) => [id, value]);
  store('outbox', `${form.id} ${tab}`, { address: location.pathname, body: String(body), texts });
  tell('Sending…');
  return sendOutbox();
}

document.addEventListener('input', ({ target }) => edited(target));
document.addEventListener('submit', (event) => {
  event.preventDefault();
  submitted(event.target, event.submitter).catch(({ message }) => tell(`Not sent. ${message}`, true));
});
// Only text has a draft.
addEventListener('beforeunload', (event) => {
  if (document.querySelector('#answers input[data-unsaved]') !== null) event.preventDefault();
});
addEventListener('pilot:changed', () => {
  showUnsent();
  if (document.getElementById('answers') !== null) void saveChecklist();
});
restoreDrafts();
showUnsent();
void sendOutbox();
